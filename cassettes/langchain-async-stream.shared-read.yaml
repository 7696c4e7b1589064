interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"What is the
      weather in Paris?","role":"user"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205569,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"Blu4rBMGiqCLhIYsL6ekBXIA2qELqaIV","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798205571,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205571,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798205571,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798205571,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798205571,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798205571,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205572,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798205572,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798205572,"id":"chatcmpl-zYl1i5XpZ0vGuPEaTDMsMKYPEaSovmTT","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":170.616,"prompt_per_token_ms":170.616,"prompt_per_second":5.861115018521123,"predicted_n":31,"predicted_ms":3868.521,"predicted_per_token_ms":124.79100000000001,"predicted_per_second":8.01339840212836}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"What is the
      weather in Paris?","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"Blu4rBMGiqCLhIYsL6ekBXIA2qELqaIV","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"}}]},{"content":"Sunny, 21 degrees.","role":"tool","tool_call_id":"Blu4rBMGiqCLhIYsL6ekBXIA2qELqaIV"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205574,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798205574,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798205575,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798205576,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798205576,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798205576,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798205576,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798205576,"id":"chatcmpl-XTdfrL7LOxFhe53qGwlH8H4kX3EezmBU","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":1928.979,"prompt_per_token_ms":83.86865217391305,"prompt_per_second":11.923406112767427,"predicted_n":14,"predicted_ms":1536.842,"predicted_per_token_ms":109.77442857142857,"predicted_per_second":9.109589665040389}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"What is the
      weather in Paris?","role":"user"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205576,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"DmVv13qiZfTGPGNSywXR0iNU6IRQTKFu","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798205578,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205578,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798205578,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798205578,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798205578,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798205578,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205579,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798205579,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798205579,"id":"chatcmpl-4mEwUdEzHIr2V7znzuelV06QVnQkeQE0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":130.436,"prompt_per_token_ms":130.436,"prompt_per_second":7.666595111778956,"predicted_n":31,"predicted_ms":3270.283,"predicted_per_token_ms":105.493,"predicted_per_second":9.47930194420483}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"content":"What is the
      weather in Paris?","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"DmVv13qiZfTGPGNSywXR0iNU6IRQTKFu","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"}}]},{"content":"Sunny, 21 degrees.","role":"tool","tool_call_id":"DmVv13qiZfTGPGNSywXR0iNU6IRQTKFu"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205581,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798205581,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798205582,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798205583,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798205583,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798205583,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798205583,"id":"chatcmpl-Xh42Uj5MGH7sMNLOqrttoLzx1bROYr0i","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":1924.798,"prompt_per_token_ms":83.68686956521739,"prompt_per_second":11.949305849237168,"predicted_n":14,"predicted_ms":1573.9,"predicted_per_token_ms":112.42142857142858,"predicted_per_second":8.895101340618845}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
