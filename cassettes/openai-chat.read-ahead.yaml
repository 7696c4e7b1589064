interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"id":"replayed_0","type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"role":"tool","tool_call_id":"replayed_0","content":"Packed."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798288585,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":206}},"id":"chatcmpl-RU29eI22wB1BG7hgM0ERdtOWN0dqhBRn","timings":{"cache_n":206,"prompt_n":113,"prompt_ms":7808.761,"prompt_per_token_ms":69.10407964601771,"prompt_per_second":14.470925669257902,"predicted_n":4,"predicted_ms":1522.026,"predicted_per_token_ms":380.5065,"predicted_per_second":2.62807599870173}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
