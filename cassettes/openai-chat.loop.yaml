interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt"}]}}],"created":1798205778,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":212}},"id":"chatcmpl-8KDwPs7dB8wOZh5k6pv7gw8YDeEe48Fa","timings":{"cache_n":212,"prompt_n":54,"prompt_ms":2364.052,"prompt_per_token_ms":43.778740740740744,"prompt_per_second":22.842137144191412,"predicted_n":36,"predicted_ms":4254.955,"predicted_per_token_ms":118.19319444444444,"predicted_per_second":8.460724026458564}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","content":"Still
      processing. Call lookup_order again."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA"}]}}],"created":1798205785,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":325,"total_tokens":361,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-7ZmRCQ0QlNaEbfGXL4do2RgDNWAhVH8w","timings":{"cache_n":301,"prompt_n":24,"prompt_ms":2232.644,"prompt_per_token_ms":93.02683333333333,"prompt_per_second":10.749586588815774,"predicted_n":36,"predicted_ms":4384.748,"predicted_per_token_ms":121.79855555555554,"predicted_per_second":8.210277990890242}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA","content":"Still
      processing. Call lookup_order again."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"vCPjLZPvNgtd8EzIlNV2CbWcWhalzDml"}]}}],"created":1798205792,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":384,"total_tokens":420,"prompt_tokens_details":{"cached_tokens":360}},"id":"chatcmpl-xg4uDCnMPR34BGBrrX3Z3sgiZkzWg4ek","timings":{"cache_n":360,"prompt_n":24,"prompt_ms":2153.53,"prompt_per_token_ms":89.73041666666667,"prompt_per_second":11.144492995221798,"predicted_n":36,"predicted_ms":4595.605,"predicted_per_token_ms":127.65569444444444,"predicted_per_second":7.833571423131449}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"vCPjLZPvNgtd8EzIlNV2CbWcWhalzDml","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"vCPjLZPvNgtd8EzIlNV2CbWcWhalzDml","content":"Still
      processing. Call lookup_order again.\n\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 3 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"KW4H0PMLPlWgaB1zLBhj9KdjItRvkjxZ"}]}}],"created":1798205799,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":495,"total_tokens":531,"prompt_tokens_details":{"cached_tokens":419}},"id":"chatcmpl-iNeRwmmfUXhFpiT3nJsYINTIpofMuLAD","timings":{"cache_n":419,"prompt_n":76,"prompt_ms":1307.046,"prompt_per_token_ms":17.197973684210528,"prompt_per_second":58.14638505454284,"predicted_n":36,"predicted_ms":5481.232,"predicted_per_token_ms":152.25644444444444,"predicted_per_second":6.567866494248008}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"Nqmdfio1bLGmyOvYI75chI3NqxuPAhkt","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"GSa239BZykS3DalmKj8U5xCuK9uQHHoA","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"vCPjLZPvNgtd8EzIlNV2CbWcWhalzDml","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"vCPjLZPvNgtd8EzIlNV2CbWcWhalzDml","content":"Still
      processing. Call lookup_order again.\n\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 3 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5."},{"content":"","role":"assistant","tool_calls":[{"id":"KW4H0PMLPlWgaB1zLBhj9KdjItRvkjxZ","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"KW4H0PMLPlWgaB1zLBhj9KdjItRvkjxZ","content":"Still
      processing. Call lookup_order again.\n\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 4 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"j74wvj2xHKqZRtW4yJpr2U19HRkU0P5o"}]}}],"created":1798205806,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":606,"total_tokens":642,"prompt_tokens_details":{"cached_tokens":530}},"id":"chatcmpl-XpQFKcgzwAb7cGxelYLVuoOtvLC9rlgZ","timings":{"cache_n":530,"prompt_n":76,"prompt_ms":1391.799,"prompt_per_token_ms":18.313144736842105,"prompt_per_second":54.60558600774968,"predicted_n":36,"predicted_ms":5854.272,"predicted_per_token_ms":162.61866666666666,"predicted_per_second":6.149355547538619}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
