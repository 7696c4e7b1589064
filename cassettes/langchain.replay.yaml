interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"Look up
      order B456.","role":"user"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
        \"B456\"}"},"id":"ynRvBwRXTWjdrEd4EXC9gMG360iOR2VC"}]}}],"created":1798214268,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":0}},"id":"chatcmpl-X3yRJwiqBa6KNWuBkOS16cTPynzJMfca","timings":{"cache_n":0,"prompt_n":266,"prompt_ms":3226.548,"prompt_per_token_ms":12.12987969924812,"prompt_per_second":82.44104845178191,"predicted_n":36,"predicted_ms":5621.117,"predicted_per_token_ms":156.1421388888889,"predicted_per_second":6.404421043006221}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"Look up
      order B456.","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"ynRvBwRXTWjdrEd4EXC9gMG360iOR2VC","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"content":"Packed.","role":"tool","tool_call_id":"ynRvBwRXTWjdrEd4EXC9gMG360iOR2VC"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798214271,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-8jXOFiT3Zii3zJFC77RuCHnj8HSCeeld","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":2094.51,"prompt_per_token_ms":116.36166666666668,"prompt_per_second":8.593895469584771,"predicted_n":4,"predicted_ms":439.642,"predicted_per_token_ms":109.9105,"predicted_per_second":9.098311808243981}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"Look up
      order B456.","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"call_c5535ccc4ed257bf6f7e5bf3","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"content":"Shipped.","role":"tool","tool_call_id":"call_c5535ccc4ed257bf6f7e5bf3"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Order
        B456 has been shipped."}}],"created":1798214274,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":10,"prompt_tokens":319,"total_tokens":329,"prompt_tokens_details":{"cached_tokens":310}},"id":"chatcmpl-kVAtjy7cWumagNrZGP6qaPlsQr1CeTGx","timings":{"cache_n":310,"prompt_n":9,"prompt_ms":1109.483,"prompt_per_token_ms":123.27588888888889,"prompt_per_second":8.111886347064354,"predicted_n":10,"predicted_ms":1825.883,"predicted_per_token_ms":182.5883,"predicted_per_second":5.4768021828342786}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
