interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"Look up order
      B456.","role":"user"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214274,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"XOeEHsf6Z0q0YsONYGDvZEMeVkBOzkYV","type":"function","function":{"name":"lookup_order","arguments":"{"}}]}}],"created":1798214277,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798214277,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"order"}}]}}],"created":1798214278,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"_"}}]}}],"created":1798214278,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"id"}}]}}],"created":1798214278,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798214278,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798214278,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"B"}}]}}],"created":1798214278,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"4"}}]}}],"created":1798214279,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"5"}}]}}],"created":1798214279,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"6"}}]}}],"created":1798214279,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798214279,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798214279,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798214281,"id":"chatcmpl-829arYUFSkSEF8VnqzDcOjcOLTQu9Efy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":166.676,"prompt_per_token_ms":166.676,"prompt_per_second":5.999664018814947,"predicted_n":36,"predicted_ms":6498.465,"predicted_per_token_ms":180.51291666666668,"predicted_per_second":5.539769776401042}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"Look up order
      B456.","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"XOeEHsf6Z0q0YsONYGDvZEMeVkBOzkYV","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"content":"Packed.","role":"tool","tool_call_id":"XOeEHsf6Z0q0YsONYGDvZEMeVkBOzkYV"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214283,"id":"chatcmpl-iIikuqoXwT8CACGlN3VsCeFr3WqZFVle","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Pack"}}],"created":1798214283,"id":"chatcmpl-iIikuqoXwT8CACGlN3VsCeFr3WqZFVle","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ed"}}],"created":1798214283,"id":"chatcmpl-iIikuqoXwT8CACGlN3VsCeFr3WqZFVle","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798214283,"id":"chatcmpl-iIikuqoXwT8CACGlN3VsCeFr3WqZFVle","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798214283,"id":"chatcmpl-iIikuqoXwT8CACGlN3VsCeFr3WqZFVle","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":2087.521,"prompt_per_token_ms":115.9733888888889,"prompt_per_second":8.622667748013074,"predicted_n":4,"predicted_ms":421.425,"predicted_per_token_ms":105.35625,"predicted_per_second":9.491605861066619}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"Look up order
      B456.","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"call_df2d11121a646a2892655dbb","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"content":"Shipped.","role":"tool","tool_call_id":"call_df2d11121a646a2892655dbb"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214284,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Order"}}],"created":1798214284,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" B"}}],"created":1798214284,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"4"}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"5"}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"6"}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" has"}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" been"}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" shipped"}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798214285,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798214286,"id":"chatcmpl-iajz9ct4i3qEK7Q2j6BVh0vA2pLS5oSy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":310,"prompt_n":9,"prompt_ms":847.987,"prompt_per_token_ms":94.22077777777777,"prompt_per_second":10.6133702521383,"predicted_n":10,"predicted_ms":1357.401,"predicted_per_token_ms":135.7401,"predicted_per_second":7.367019767924143}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
