interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
        \"Paris\"}"},"id":"NyodCZIabP0igbtVqy8opUAmPhJEI1Q2"}]}}],"created":1798205616,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":212}},"id":"chatcmpl-v9X04zOo19y8LW1gmeJRbUs2tkGor4PN","timings":{"cache_n":212,"prompt_n":53,"prompt_ms":2289.115,"prompt_per_token_ms":43.19084905660377,"prompt_per_second":23.153052598930156,"predicted_n":31,"predicted_ms":3181.934,"predicted_per_token_ms":102.64303225806452,"predicted_per_second":9.742502515765569}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"},{"content":"","role":"assistant","tool_calls":[{"id":"NyodCZIabP0igbtVqy8opUAmPhJEI1Q2","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"NyodCZIabP0igbtVqy8opUAmPhJEI1Q2","content":"Sunny,
      21 degrees."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Paris
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205620,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-dRLwPNb507XUq8pYWERdgnyENQf2LT57","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2396.281,"prompt_per_token_ms":104.18613043478261,"prompt_per_second":9.598206554239674,"predicted_n":14,"predicted_ms":1556.67,"predicted_per_token_ms":111.1907142857143,"predicted_per_second":8.993556758979102}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
        \"Paris\"}"},"id":"U4gocOp51yu6nLeWAs25j0753sEblOrF"}]}}],"created":1798205624,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"id":"chatcmpl-7imUV0aaFE07HdnKj7yaQT42fUMO7KuL","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":150.056,"prompt_per_token_ms":150.056,"prompt_per_second":6.664178706616196,"predicted_n":31,"predicted_ms":3570.154,"predicted_per_token_ms":115.16625806451613,"predicted_per_second":8.68309882430842}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"},{"content":"","role":"assistant","tool_calls":[{"id":"U4gocOp51yu6nLeWAs25j0753sEblOrF","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"U4gocOp51yu6nLeWAs25j0753sEblOrF","content":"Sunny,
      21 degrees."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Paris
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205628,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-8karU2CBxi7Ihuu6YQmUhfeKsXR1PNIm","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2255.883,"prompt_per_token_ms":98.08186956521739,"prompt_per_second":10.195564220307526,"predicted_n":14,"predicted_ms":1620.94,"predicted_per_token_ms":115.78142857142858,"predicted_per_second":8.636963737090824}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
