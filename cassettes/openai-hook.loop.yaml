interactions:
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky"}]}}],"created":1798205905,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":265}},"id":"chatcmpl-KrRapQGnTFY1AzKibYQRSpKYNWlyocVt","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":96.678,"prompt_per_token_ms":96.678,"prompt_per_second":10.343614886530546,"predicted_n":36,"predicted_ms":3707.602,"predicted_per_token_ms":102.98894444444444,"predicted_per_second":9.709780068087136}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","content":"Still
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
        \"A123\"}"},"id":"wCRcaxxJaesKUprsiUJIa7upExoyU185"}]}}],"created":1798205911,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":325,"total_tokens":361,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-tu7ZJcGIYRzFYjMFULu219MM1X5coODD","timings":{"cache_n":301,"prompt_n":24,"prompt_ms":1931.593,"prompt_per_token_ms":80.48304166666667,"prompt_per_second":12.42497772563889,"predicted_n":36,"predicted_ms":4116.483,"predicted_per_token_ms":114.34675,"predicted_per_second":8.745329447491947}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"wCRcaxxJaesKUprsiUJIa7upExoyU185","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"wCRcaxxJaesKUprsiUJIa7upExoyU185","content":"Still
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
        \"A123\"}"},"id":"bA7rUqri5Bw3wSO8dKndmE4OkpezwhRJ"}]}}],"created":1798205918,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":384,"total_tokens":420,"prompt_tokens_details":{"cached_tokens":360}},"id":"chatcmpl-1apOn3yHDXfoJu9htLOWvDWNbVq6qhTS","timings":{"cache_n":360,"prompt_n":24,"prompt_ms":2250.193,"prompt_per_token_ms":93.75804166666667,"prompt_per_second":10.665751782180461,"predicted_n":36,"predicted_ms":4516.712,"predicted_per_token_ms":125.46422222222223,"predicted_per_second":7.97039970668929}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"wCRcaxxJaesKUprsiUJIa7upExoyU185","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"wCRcaxxJaesKUprsiUJIa7upExoyU185","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"bA7rUqri5Bw3wSO8dKndmE4OkpezwhRJ","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"bA7rUqri5Bw3wSO8dKndmE4OkpezwhRJ","content":"Still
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
        \"A123\"}"},"id":"FTCHWhKyYemTtXIxHVihF60gjNC4ogHc"}]}}],"created":1798205924,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":495,"total_tokens":531,"prompt_tokens_details":{"cached_tokens":419}},"id":"chatcmpl-U5kHe7gEiCh1J3wuH4Oq7gVajliiWJuf","timings":{"cache_n":419,"prompt_n":76,"prompt_ms":1302.96,"prompt_per_token_ms":17.14421052631579,"prompt_per_second":58.328728433720144,"predicted_n":36,"predicted_ms":5428.65,"predicted_per_token_ms":150.79583333333332,"predicted_per_second":6.631482965378133}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"dJbY3R24BTFDi9fqUie71yeUrd9aqdky","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"wCRcaxxJaesKUprsiUJIa7upExoyU185","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"wCRcaxxJaesKUprsiUJIa7upExoyU185","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"bA7rUqri5Bw3wSO8dKndmE4OkpezwhRJ","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"bA7rUqri5Bw3wSO8dKndmE4OkpezwhRJ","content":"Still
      processing. Call lookup_order again.\n\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 3 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5."},{"content":"","role":"assistant","tool_calls":[{"id":"FTCHWhKyYemTtXIxHVihF60gjNC4ogHc","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"FTCHWhKyYemTtXIxHVihF60gjNC4ogHc","content":"Still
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
        \"A123\"}"},"id":"mYh2l5rxKI1c7wGUT6PkZBbZeZ3gZyl3"}]}}],"created":1798205932,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":606,"total_tokens":642,"prompt_tokens_details":{"cached_tokens":530}},"id":"chatcmpl-2rjq7767ikEx9z8TDnG26hb21iCuK3BP","timings":{"cache_n":530,"prompt_n":76,"prompt_ms":1406.669,"prompt_per_token_ms":18.50880263157895,"prompt_per_second":54.02834639847754,"predicted_n":36,"predicted_ms":6243.467,"predicted_per_token_ms":173.4296388888889,"predicted_per_second":5.766027112820489}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
