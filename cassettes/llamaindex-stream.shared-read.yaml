interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"What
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798206130,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"04U3p585oAsRVqFx1mui5gfpNFwYTLY7","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798206131,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798206132,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798206133,"id":"chatcmpl-ihWzx7geNN278qE5PqqcejNaaFPgNVZI","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":116.893,"prompt_per_token_ms":116.893,"prompt_per_second":8.554832196966457,"predicted_n":31,"predicted_ms":3486.171,"predicted_per_token_ms":112.45712903225805,"predicted_per_second":8.89227751593367}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"What
      is the weather in Paris?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"},"id":"04U3p585oAsRVqFx1mui5gfpNFwYTLY7"}]},{"role":"tool","content":"Sunny,
      21 degrees.","tool_call_id":"04U3p585oAsRVqFx1mui5gfpNFwYTLY7"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798206135,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798206135,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798206136,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798206136,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798206136,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798206136,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798206136,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798206136,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798206137,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798206137,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798206137,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798206137,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798206137,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798206138,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798206138,"id":"chatcmpl-XmPDHwOvYxZINeYPBaAvg5j9oIvqtN1x","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2151.606,"prompt_per_token_ms":93.54808695652174,"prompt_per_second":10.689689469168611,"predicted_n":14,"predicted_ms":2379.992,"predicted_per_token_ms":169.99942857142858,"predicted_per_second":5.882372713857862}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"What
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798206138,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"KAovnjdEf1M6bDOtzAciPLLe0dOLpQ5F","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798206139,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798206140,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798206141,"id":"chatcmpl-F2KM7XeAJsJO9Ln55JonKLpLfmMoAJRR","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":99.628,"prompt_per_token_ms":99.628,"prompt_per_second":10.037338900710644,"predicted_n":31,"predicted_ms":3473.044,"predicted_per_token_ms":112.03367741935483,"predicted_per_second":8.925887492355411}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"What
      is the weather in Paris?"},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"get_weather","arguments":"{\"city\":
      \"Paris\"}"},"id":"KAovnjdEf1M6bDOtzAciPLLe0dOLpQ5F"}]},{"role":"tool","content":"Sunny,
      21 degrees.","tool_call_id":"KAovnjdEf1M6bDOtzAciPLLe0dOLpQ5F"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798206144,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798206144,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798206144,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798206144,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798206144,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798206144,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798206145,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798206145,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798206145,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798206145,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798206145,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798206145,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798206146,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798206146,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798206146,"id":"chatcmpl-3VTqdIoXUNXQbCXnsKWuyTbYhMCTgZb7","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2253.287,"prompt_per_token_ms":97.969,"prompt_per_second":10.207310475762743,"predicted_n":14,"predicted_ms":2481.899,"predicted_per_token_ms":177.27849999999998,"predicted_per_second":5.640841952069766}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
