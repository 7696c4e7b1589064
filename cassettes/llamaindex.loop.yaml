interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"}]}}],"created":1798208615,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-p81UH4EjBHbuHovZwS8MfwXeG9dMgkuJ","timings":{"cache_n":252,"prompt_n":14,"prompt_ms":1188.425,"prompt_per_token_ms":84.8875,"prompt_per_second":11.780297452510677,"predicted_n":36,"predicted_ms":4600.618,"predicted_per_token_ms":127.79494444444445,"predicted_per_second":7.82503567998908}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"}]}}],"created":1798208625,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":325,"total_tokens":361,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-yYUiG3rLLdn6bvmMToEeCy1u7l9wY1G5","timings":{"cache_n":301,"prompt_n":24,"prompt_ms":3205.293,"prompt_per_token_ms":133.553875,"prompt_per_second":7.487615016786297,"predicted_n":36,"predicted_ms":6638.039,"predicted_per_token_ms":184.3899722222222,"predicted_per_second":5.423288413942732}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"UIITcyhDhnZWxCfUNupL4g0WvcaAa6AN"}]}}],"created":1798208637,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":384,"total_tokens":420,"prompt_tokens_details":{"cached_tokens":360}},"id":"chatcmpl-RPs6WOMoaPTwjhKnGbgS0ftXXHQALO0z","timings":{"cache_n":360,"prompt_n":24,"prompt_ms":3716.507,"prompt_per_token_ms":154.85445833333333,"prompt_per_second":6.4576765226057695,"predicted_n":36,"predicted_ms":8018.151,"predicted_per_token_ms":222.72641666666667,"predicted_per_second":4.489813175132272}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"UIITcyhDhnZWxCfUNupL4g0WvcaAa6AN"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 3 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5.","tool_call_id":"UIITcyhDhnZWxCfUNupL4g0WvcaAa6AN"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"R9yZFLr8jUYiGdtT4fpHXhtH2UCpCaAw"}]}}],"created":1798208647,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":494,"total_tokens":530,"prompt_tokens_details":{"cached_tokens":419}},"id":"chatcmpl-t89djTlRzEfRvpG9KSkjh71mKB94JJFS","timings":{"cache_n":419,"prompt_n":75,"prompt_ms":1882.057,"prompt_per_token_ms":25.094093333333333,"prompt_per_second":39.85001516957244,"predicted_n":36,"predicted_ms":7922.137,"predicted_per_token_ms":220.05936111111112,"predicted_per_second":4.544228407057338}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"user","content":"Where
      is order A123?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"IIvUQ4VYffgFOBf9wMc7PkbM9upGu2up"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.","tool_call_id":"9YlbkBmgFVuqevyZo3MrOlNuuX8RjRnv"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"UIITcyhDhnZWxCfUNupL4g0WvcaAa6AN"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 3 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5.","tool_call_id":"UIITcyhDhnZWxCfUNupL4g0WvcaAa6AN"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"A123\"}"},"id":"R9yZFLr8jUYiGdtT4fpHXhtH2UCpCaAw"}]},{"role":"tool","content":"Still
      processing. Call lookup_order again.\n[toolgovernor] Loop warning: the tool
      ''lookup_order'' has been called 4 times with the same arguments and the same
      result. Try something else, or answer with what you have. The turn will be stopped
      at 5.","tool_call_id":"R9yZFLr8jUYiGdtT4fpHXhtH2UCpCaAw"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"A123\"}"},"id":"ZedIJnJhxPbX1AbrdvuW5trELlPoqJRq"}]}}],"created":1798208656,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":604,"total_tokens":640,"prompt_tokens_details":{"cached_tokens":529}},"id":"chatcmpl-n4Wm36Qvh50yH5ikiILrl39GNe5sI8WS","timings":{"cache_n":529,"prompt_n":75,"prompt_ms":2368.706,"prompt_per_token_ms":31.58274666666667,"prompt_per_second":31.66285727312718,"predicted_n":36,"predicted_ms":7310.018,"predicted_per_token_ms":203.05605555555556,"predicted_per_second":4.924748475311552}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
