interactions:
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."}],"max_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"title":"City","type":"string"}},"required":["city"],"title":"get_weather_args","type":"object"},"strict":false}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"title":"lookup_order_args","type":"object"},"strict":false}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"title":"cancel_order_args","type":"object"},"strict":false}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
        \"B456\"}"},"id":"KJ1FxSVEn3Y0LiSWmXKZsyYdfqWXqb94"}]}}],"created":1798517585,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":0}},"id":"chatcmpl-adRFWOZmZKHeEvyGrHqwdECa2jr3iExW","timings":{"cache_n":0,"prompt_n":266,"prompt_ms":9670.482,"prompt_per_token_ms":36.355195488721805,"prompt_per_second":27.506384893741597,"predicted_n":36,"predicted_ms":10420.754,"predicted_per_token_ms":289.4653888888889,"predicted_per_second":3.4546444527910354}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."},{"role":"assistant","content":null,"tool_calls":[{"id":"KJ1FxSVEn3Y0LiSWmXKZsyYdfqWXqb94","type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"role":"tool","tool_call_id":"KJ1FxSVEn3Y0LiSWmXKZsyYdfqWXqb94","content":"Packed."}],"max_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"title":"City","type":"string"}},"required":["city"],"title":"get_weather_args","type":"object"},"strict":false}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"title":"lookup_order_args","type":"object"},"strict":false}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"title":"cancel_order_args","type":"object"},"strict":false}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798517589,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-eJ9Iu3FL7k5in5nci4l0gn8CrBTCUt6L","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":2968.683,"prompt_per_token_ms":164.92683333333332,"prompt_per_second":6.0632947337253595,"predicted_n":4,"predicted_ms":738.511,"predicted_per_token_ms":184.62775,"predicted_per_second":5.416303887145893}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."},{"role":"assistant","content":null,"tool_calls":[{"id":"replayed_0","type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"}}]},{"role":"tool","tool_call_id":"replayed_0","content":"Shipped."}],"max_tokens":48,"temperature":0.0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
      the weather in a city.","parameters":{"properties":{"city":{"title":"City","type":"string"}},"required":["city"],"title":"get_weather_args","type":"object"},"strict":false}},{"type":"function","function":{"name":"lookup_order","description":"Look
      up an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"title":"lookup_order_args","type":"object"},"strict":false}},{"type":"function","function":{"name":"cancel_order","description":"Cancel
      an order.","parameters":{"properties":{"order_id":{"title":"Order Id","type":"string"}},"required":["order_id"],"title":"cancel_order_args","type":"object"},"strict":false}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Order
        B456 has been shipped."}}],"created":1798517594,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":10,"prompt_tokens":319,"total_tokens":329,"prompt_tokens_details":{"cached_tokens":310}},"id":"chatcmpl-i5qFjeGjRsXW3ahbJtXgKN0H3KUj44BU","timings":{"cache_n":310,"prompt_n":9,"prompt_ms":1816.238,"prompt_per_token_ms":201.80422222222222,"prompt_per_second":4.955297708780457,"predicted_n":10,"predicted_ms":2346.829,"predicted_per_token_ms":234.68290000000002,"predicted_per_second":4.261068872082286}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
