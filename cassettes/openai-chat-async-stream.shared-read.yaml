interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205628,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"4CLU1I36K3YvMwM3jmexMRB8X5AaTiQO","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798205630,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205630,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798205630,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798205630,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798205630,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798205630,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205631,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798205631,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798205631,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798205631,"id":"chatcmpl-cjYzdMP15TcT9HyWUIcM7QBOsK9ESiH3","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"timings":{"cache_n":264,"prompt_n":1,"prompt_ms":99.1,"prompt_per_token_ms":99.1,"prompt_per_second":10.090817356205854,"predicted_n":31,"predicted_ms":3301.682,"predicted_per_token_ms":106.50587096774193,"predicted_per_second":9.389153770714442}}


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
      is the weather in Paris?"},{"role":"assistant","tool_calls":[{"id":"4CLU1I36K3YvMwM3jmexMRB8X5AaTiQO","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}],"content":null},{"role":"tool","tool_call_id":"4CLU1I36K3YvMwM3jmexMRB8X5AaTiQO","content":"Sunny,
      21 degrees."}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205633,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798205633,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798205633,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798205634,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798205635,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798205635,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798205635,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798205635,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798205635,"id":"chatcmpl-TAc5P2oxTAaca9XB9KbG03C3TOZ3JfNp","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"timings":{"cache_n":295,"prompt_n":23,"prompt_ms":1879.047,"prompt_per_token_ms":81.69769565217392,"prompt_per_second":12.24024731685796,"predicted_n":14,"predicted_ms":1486.76,"predicted_per_token_ms":106.19714285714285,"predicted_per_second":9.416449191530576}}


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
      is the weather in Paris?"}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205635,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"gd764TmKfupArDAInXjKRASxxX4pJG9b","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798205636,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798205637,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798205638,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798205638,"id":"chatcmpl-YpKbxPdDgrZPcTdeik7CqSC6yvPY37dy","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"timings":{"cache_n":264,"prompt_n":1,"prompt_ms":119.798,"prompt_per_token_ms":119.798,"prompt_per_second":8.347384764353327,"predicted_n":31,"predicted_ms":3058.386,"predicted_per_token_ms":98.65761290322581,"predicted_per_second":10.136065231792193}}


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
      is the weather in Paris?"},{"role":"assistant","tool_calls":[{"id":"gd764TmKfupArDAInXjKRASxxX4pJG9b","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}],"content":null},{"role":"tool","tool_call_id":"gd764TmKfupArDAInXjKRASxxX4pJG9b","content":"Sunny,
      21 degrees."}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798205640,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798205640,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798205640,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798205640,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798205640,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798205640,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798205641,"id":"chatcmpl-o4Kbg4SydS7f4trg6WMnZYXDcrFVysiX","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"timings":{"cache_n":295,"prompt_n":23,"prompt_ms":1897.24,"prompt_per_token_ms":82.48869565217392,"prompt_per_second":12.122873226370938,"predicted_n":14,"predicted_ms":1456.479,"predicted_per_token_ms":104.03421428571428,"predicted_per_second":9.612222352673811}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
