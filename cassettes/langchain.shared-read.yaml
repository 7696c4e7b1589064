interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"What is
      the weather in Paris?","role":"user"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
        \"Paris\"}"},"id":"q2KfrIPqqUPxFxwjMvuCwue6qLMMk0R2"}]}}],"created":1798205557,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-kXYyVVNyKyLmKDdoXVwCLwIfDvXXfsx8","timings":{"cache_n":252,"prompt_n":13,"prompt_ms":1000.932,"prompt_per_token_ms":76.99476923076924,"prompt_per_second":12.98789528159755,"predicted_n":31,"predicted_ms":3182.255,"predicted_per_token_ms":102.6533870967742,"predicted_per_second":9.741519771357103}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"What is
      the weather in Paris?","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"q2KfrIPqqUPxFxwjMvuCwue6qLMMk0R2","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"}}]},{"content":"Sunny, 21 degrees.","role":"tool","tool_call_id":"q2KfrIPqqUPxFxwjMvuCwue6qLMMk0R2"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Paris
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205561,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-kyJxDhSyZo47eC3Ie7FBICneeJYb0aNI","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":1863.976,"prompt_per_token_ms":81.0424347826087,"prompt_per_second":12.339214668000015,"predicted_n":14,"predicted_ms":1521.883,"predicted_per_token_ms":108.70592857142857,"predicted_per_second":9.199130287939349}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"What is
      the weather in Paris?","role":"user"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
        \"Paris\"}"},"id":"1tQal5VE3zzhDLKtn37TpfNu3NFqK7Uf"}]}}],"created":1798205564,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"id":"chatcmpl-MR7dPEbpk08qrP9RHsGgiFOGvn1BReny","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":150.956,"prompt_per_token_ms":150.956,"prompt_per_second":6.6244468586873,"predicted_n":31,"predicted_ms":3329.13,"predicted_per_token_ms":107.39129032258064,"predicted_per_second":9.31174210679667}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"content":"What is
      the weather in Paris?","role":"user"},{"content":null,"role":"assistant","tool_calls":[{"type":"function","id":"1tQal5VE3zzhDLKtn37TpfNu3NFqK7Uf","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"}}]},{"content":"Sunny, 21 degrees.","role":"tool","tool_call_id":"1tQal5VE3zzhDLKtn37TpfNu3NFqK7Uf"}],"max_completion_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Paris
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205568,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-o6uluxcypTaKBhj3qPoCIYB1gGARti8S","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2539.941,"prompt_per_token_ms":110.43221739130433,"prompt_per_second":9.05532845054275,"predicted_n":14,"predicted_ms":1533.786,"predicted_per_token_ms":109.55614285714286,"predicted_per_second":9.127740114983446}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
