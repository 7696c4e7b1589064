interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
      up order B456."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
        \"B456\"}"},"id":"nkEq3CkVq4VOHh0uhMADyQnY7g2sBRNR"}]}}],"created":1798214311,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":265}},"id":"chatcmpl-sRZMcSvh1xYPfShySB4TggyRGzDwmLCB","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":123.139,"prompt_per_token_ms":123.139,"prompt_per_second":8.120904019035398,"predicted_n":36,"predicted_ms":4547.095,"predicted_per_token_ms":126.30819444444445,"predicted_per_second":7.917142703198415}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
      up order B456."},{"content":"","role":"assistant","tool_calls":[{"id":"nkEq3CkVq4VOHh0uhMADyQnY7g2sBRNR","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"nkEq3CkVq4VOHh0uhMADyQnY7g2sBRNR","content":"Packed."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798214314,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-h5a5tc2gGWVBJ8oMQzNyc4XUr8hLeVdb","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":2511.892,"prompt_per_token_ms":139.54955555555554,"prompt_per_second":7.1659131841655626,"predicted_n":4,"predicted_ms":588.486,"predicted_per_token_ms":147.1215,"predicted_per_second":6.797103074669576}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"},"id":"call_c4b978e7d6144375bec1efdf"}]},{"role":"tool","tool_call_id":"call_c4b978e7d6144375bec1efdf","content":"Shipped."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Order
        B456 has been shipped."}}],"created":1798214317,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":10,"prompt_tokens":319,"total_tokens":329,"prompt_tokens_details":{"cached_tokens":310}},"id":"chatcmpl-UQPHlsnt0iZs33KBF9BLnMHMt09gYH7P","timings":{"cache_n":310,"prompt_n":9,"prompt_ms":1255.647,"prompt_per_token_ms":139.51633333333334,"prompt_per_second":7.167619561867309,"predicted_n":10,"predicted_ms":1728.438,"predicted_per_token_ms":172.84380000000002,"predicted_per_second":5.785570555611482}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
