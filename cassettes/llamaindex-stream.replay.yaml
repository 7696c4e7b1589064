interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"title":"City","type":"string"}},"required":["city"],"type":"object","additionalProperties":false},"strict":false}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"type":"object","additionalProperties":false},"strict":false}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"type":"object","additionalProperties":false},"strict":false}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214296,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"yiqKNZJWfi1pQVX4JJha6IcjC8mZIFts","type":"function","function":{"name":"lookup_order","arguments":"{"}}]}}],"created":1798214298,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798214299,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"order"}}]}}],"created":1798214299,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"_"}}]}}],"created":1798214299,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"id"}}]}}],"created":1798214299,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798214299,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798214299,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"B"}}]}}],"created":1798214300,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"4"}}]}}],"created":1798214300,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"5"}}]}}],"created":1798214300,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"6"}}]}}],"created":1798214300,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798214300,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798214300,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798214301,"id":"chatcmpl-PW52bssrBFzjw9WYb2LHeazh4OVRIqgq","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":134.013,"prompt_per_token_ms":134.013,"prompt_per_second":7.461962645414997,"predicted_n":36,"predicted_ms":4905.224,"predicted_per_token_ms":136.25622222222222,"predicted_per_second":7.339114380913084}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"},"id":"yiqKNZJWfi1pQVX4JJha6IcjC8mZIFts"}]},{"role":"tool","content":"Packed.","tool_call_id":"yiqKNZJWfi1pQVX4JJha6IcjC8mZIFts"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"title":"City","type":"string"}},"required":["city"],"type":"object","additionalProperties":false},"strict":false}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"type":"object","additionalProperties":false},"strict":false}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"type":"object","additionalProperties":false},"strict":false}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214303,"id":"chatcmpl-Z33ooBgeHkkFD4vmYJDINaBpndhng3i6","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Pack"}}],"created":1798214303,"id":"chatcmpl-Z33ooBgeHkkFD4vmYJDINaBpndhng3i6","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ed"}}],"created":1798214304,"id":"chatcmpl-Z33ooBgeHkkFD4vmYJDINaBpndhng3i6","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798214304,"id":"chatcmpl-Z33ooBgeHkkFD4vmYJDINaBpndhng3i6","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798214304,"id":"chatcmpl-Z33ooBgeHkkFD4vmYJDINaBpndhng3i6","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":2089.506,"prompt_per_token_ms":116.08366666666666,"prompt_per_second":8.614476340340731,"predicted_n":4,"predicted_ms":380.355,"predicted_per_token_ms":95.08875,"predicted_per_second":10.51649117272022}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"},"id":"call_8244ca11c62280c805b025d1"}]},{"role":"tool","content":"Shipped.","tool_call_id":"call_8244ca11c62280c805b025d1"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"title":"City","type":"string"}},"required":["city"],"type":"object","additionalProperties":false},"strict":false}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"type":"object","additionalProperties":false},"strict":false}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"type":"object","additionalProperties":false},"strict":false}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214305,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Order"}}],"created":1798214305,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" B"}}],"created":1798214305,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"4"}}],"created":1798214305,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"5"}}],"created":1798214305,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"6"}}],"created":1798214305,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" has"}}],"created":1798214306,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" been"}}],"created":1798214306,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" shipped"}}],"created":1798214306,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798214306,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798214306,"id":"chatcmpl-j27gzvmm8KAC1fzxYunx8vwvE4sP7nOo","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":310,"prompt_n":9,"prompt_ms":915.713,"prompt_per_token_ms":101.74588888888889,"prompt_per_second":9.828406935360752,"predicted_n":10,"predicted_ms":1169.532,"predicted_per_token_ms":116.9532,"predicted_per_second":8.550428718495946}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
