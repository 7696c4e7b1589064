interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
        \"B456\"}"},"id":"cgocjMn4wHhSQzyNr1IGwtcrRa1HyBtG"}]}}],"created":1798214292,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":265}},"id":"chatcmpl-2kAKFhVqD5Nqrrhs9Vv9uFzBihrXQQd3","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":150.624,"prompt_per_token_ms":150.624,"prompt_per_second":6.639048226046314,"predicted_n":36,"predicted_ms":5434.328,"predicted_per_token_ms":150.95355555555557,"predicted_per_second":6.624554130703924}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"},"id":"cgocjMn4wHhSQzyNr1IGwtcrRa1HyBtG"}]},{"role":"tool","content":"Packed.","tool_call_id":"cgocjMn4wHhSQzyNr1IGwtcrRa1HyBtG"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798214294,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-zjWlqgiVRzKONv2n52OBMhpFELYxkAhC","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":1783.996,"prompt_per_token_ms":99.1108888888889,"prompt_per_second":10.089708721320003,"predicted_n":4,"predicted_ms":437.1,"predicted_per_token_ms":109.275,"predicted_per_second":9.151223976206817}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"},"id":"call_9df085edbd650ce430481fb1"}]},{"role":"tool","content":"Shipped.","tool_call_id":"call_9df085edbd650ce430481fb1"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Order
        B456 has been shipped."}}],"created":1798214296,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":10,"prompt_tokens":319,"total_tokens":329,"prompt_tokens_details":{"cached_tokens":310}},"id":"chatcmpl-JpkWKsH0hYq0bEs0Q0VZK2g955DT8kPM","timings":{"cache_n":310,"prompt_n":9,"prompt_ms":901.167,"prompt_per_token_ms":100.12966666666667,"prompt_per_second":9.987050125004576,"predicted_n":10,"predicted_ms":1283.507,"predicted_per_token_ms":128.35070000000002,"predicted_per_second":7.791153456895833}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
