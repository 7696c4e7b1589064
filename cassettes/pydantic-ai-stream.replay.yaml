interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."}],"max_completion_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"},"strict":true}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"},"strict":true}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"},"strict":true}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798517238,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"L9i5ivLxBtSgtRMbkqIVbXdd3xd6SimH","type":"function","function":{"name":"lookup_order","arguments":"{"}}]}}],"created":1798517241,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798517242,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"order"}}]}}],"created":1798517242,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"_"}}]}}],"created":1798517242,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"id"}}]}}],"created":1798517242,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798517242,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798517243,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"B"}}]}}],"created":1798517243,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"4"}}]}}],"created":1798517244,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"5"}}]}}],"created":1798517244,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"6"}}]}}],"created":1798517244,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798517245,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798517245,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798517246,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798517246,"id":"chatcmpl-95CikBLxAOkoVI4006T5FMz22UzKWM9b","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":0}},"timings":{"cache_n":0,"prompt_n":266,"prompt_ms":8087.75,"prompt_per_token_ms":30.405075187969924,"prompt_per_second":32.88924608203765,"predicted_n":36,"predicted_ms":8595.349,"predicted_per_token_ms":238.75969444444445,"predicted_per_second":4.188311608987605}}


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
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"id":"L9i5ivLxBtSgtRMbkqIVbXdd3xd6SimH","type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":\"B456\"}"}}]},{"role":"tool","tool_call_id":"L9i5ivLxBtSgtRMbkqIVbXdd3xd6SimH","content":"Packed."}],"max_completion_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"},"strict":true}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"},"strict":true}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"},"strict":true}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798517250,"id":"chatcmpl-W2BwJn6NPyR36DeE7vao4yPYevg0yGAQ","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Pack"}}],"created":1798517250,"id":"chatcmpl-W2BwJn6NPyR36DeE7vao4yPYevg0yGAQ","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ed"}}],"created":1798517250,"id":"chatcmpl-W2BwJn6NPyR36DeE7vao4yPYevg0yGAQ","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798517250,"id":"chatcmpl-W2BwJn6NPyR36DeE7vao4yPYevg0yGAQ","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798517251,"id":"chatcmpl-W2BwJn6NPyR36DeE7vao4yPYevg0yGAQ","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798517251,"id":"chatcmpl-W2BwJn6NPyR36DeE7vao4yPYevg0yGAQ","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"timings":{"cache_n":301,"prompt_n":18,"prompt_ms":3116.835,"prompt_per_token_ms":173.1575,"prompt_per_second":5.775089152938799,"predicted_n":4,"predicted_ms":932.259,"predicted_per_token_ms":233.06475,"predicted_per_second":4.290653133946682}}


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
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"id":"replayed_0","type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":\"B456\"}"}}]},{"role":"tool","tool_call_id":"replayed_0","content":"Shipped."}],"max_completion_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"},"strict":true}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"},"strict":true}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"},"strict":true}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798517253,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Order"}}],"created":1798517253,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" B"}}],"created":1798517253,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"4"}}],"created":1798517253,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"5"}}],"created":1798517253,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"6"}}],"created":1798517254,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" has"}}],"created":1798517254,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" been"}}],"created":1798517254,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" shipped"}}],"created":1798517254,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798517255,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798517255,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798517255,"id":"chatcmpl-IsvkGEeYP8QLs70tGcBzf6n248CM9F8a","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":10,"prompt_tokens":319,"total_tokens":329,"prompt_tokens_details":{"cached_tokens":310}},"timings":{"cache_n":310,"prompt_n":9,"prompt_ms":1796.818,"prompt_per_token_ms":199.64644444444446,"prompt_per_second":5.008854541751028,"predicted_n":10,"predicted_ms":2341.056,"predicted_per_token_ms":234.1056,"predicted_per_second":4.271576587659586}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
