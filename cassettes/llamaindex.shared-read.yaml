interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
        \"Paris\"}"},"id":"SzaKoBO94hw7F9fENLigaB0bKOgR8skj"}]}}],"created":1798206118,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-I0jtLINwYGotNCOkIr6kkSlROfYNEJKh","timings":{"cache_n":252,"prompt_n":13,"prompt_ms":1057.06,"prompt_per_token_ms":81.31230769230768,"prompt_per_second":12.298261215068209,"predicted_n":31,"predicted_ms":4050.19,"predicted_per_token_ms":130.65129032258065,"predicted_per_second":7.6539619128979135}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"},"id":"SzaKoBO94hw7F9fENLigaB0bKOgR8skj"}]},{"role":"tool","content":"Sunny,
      21 degrees.","tool_call_id":"SzaKoBO94hw7F9fENLigaB0bKOgR8skj"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Paris
        is currently sunny with a temperature of 21 degrees."}}],"created":1798206122,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-E0WC6Za3JevQeVZaOoMMIg4YSUc0XPgW","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2319.879,"prompt_per_token_ms":100.86430434782608,"prompt_per_second":9.914310186005391,"predicted_n":14,"predicted_ms":1596.426,"predicted_per_token_ms":114.03042857142857,"predicted_per_second":8.769589069584184}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
        \"Paris\"}"},"id":"3Gmufiu2sycVEBK1kxr7H1nc3nh7ZCEZ"}]}}],"created":1798206126,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"id":"chatcmpl-OmhqSq0ll49ZEzYpRlJedUixcz58BvN4","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":102.446,"prompt_per_token_ms":102.446,"prompt_per_second":9.761240067938232,"predicted_n":31,"predicted_ms":3517.152,"predicted_per_token_ms":113.45651612903227,"predicted_per_second":8.813949468206093}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"What
      is the weather in Paris?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"},"id":"3Gmufiu2sycVEBK1kxr7H1nc3nh7ZCEZ"}]},{"role":"tool","content":"Sunny,
      21 degrees.","tool_call_id":"3Gmufiu2sycVEBK1kxr7H1nc3nh7ZCEZ"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Paris
        is currently sunny with a temperature of 21 degrees."}}],"created":1798206129,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-EjwfZH5797sHo2Y167VEdOkWkmYMPIdA","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2107.26,"prompt_per_token_ms":91.62,"prompt_per_second":10.91464745688714,"predicted_n":14,"predicted_ms":1675.933,"predicted_per_token_ms":119.7095,"predicted_per_second":8.353555899907693}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
