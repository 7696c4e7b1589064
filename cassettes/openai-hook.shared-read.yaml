interactions:
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"What is the
      weather in Paris?"}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"Paris\"}"},"id":"A9ADLjpS3pQKpR6nM4WNB9RksQTzAu07"}]}}],"created":1798205674,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"id":"chatcmpl-BlsVTiQEIev62l9ZRwyIhiIaCw0lawqS","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":149.934,"prompt_per_token_ms":149.934,"prompt_per_second":6.66960129123481,"predicted_n":31,"predicted_ms":3752.697,"predicted_per_token_ms":121.05474193548388,"predicted_per_second":8.260725552849056}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"What is the
      weather in Paris?"},{"content":"","role":"assistant","tool_calls":[{"id":"A9ADLjpS3pQKpR6nM4WNB9RksQTzAu07","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"A9ADLjpS3pQKpR6nM4WNB9RksQTzAu07","content":"Sunny,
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
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205678,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-BhnlBNFkPXp2qgvRsmKHIjLFL2z5BIta","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2446.233,"prompt_per_token_ms":106.35795652173914,"prompt_per_second":9.402211481898902,"predicted_n":14,"predicted_ms":1570.752,"predicted_per_token_ms":112.19657142857143,"predicted_per_second":8.912928329870025}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"What is the
      weather in Paris?"}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"Paris\"}"},"id":"1OQeLegnFVa8R7qmYZRmZPZsRMlIM7Eb"}]}}],"created":1798205682,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"id":"chatcmpl-OU3EWTozeYTGC6PSPzYkMcPBBr2h31Sy","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":97.339,"prompt_per_token_ms":97.339,"prompt_per_second":10.273374495320478,"predicted_n":31,"predicted_ms":3467.994,"predicted_per_token_ms":111.87077419354839,"predicted_per_second":8.938885130712451}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"What is the
      weather in Paris?"},{"content":"","role":"assistant","tool_calls":[{"id":"1OQeLegnFVa8R7qmYZRmZPZsRMlIM7Eb","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"1OQeLegnFVa8R7qmYZRmZPZsRMlIM7Eb","content":"Sunny,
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
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205686,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-U7GwcW8Q0gCxSf7e3Bai1iuIKzPP9e9x","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2182.091,"prompt_per_token_ms":94.87352173913042,"prompt_per_second":10.540348683899984,"predicted_n":14,"predicted_ms":1852.89,"predicted_per_token_ms":132.3492857142857,"predicted_per_second":7.555764238567858}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
