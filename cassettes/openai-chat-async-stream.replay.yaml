interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214317,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"gKa5M19K14348UQXU7vOgchePl6ljOOI","type":"function","function":{"name":"lookup_order","arguments":"{"}}]}}],"created":1798214319,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798214320,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"order"}}]}}],"created":1798214320,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"_"}}]}}],"created":1798214320,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"id"}}]}}],"created":1798214320,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798214320,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"B"}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"4"}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"5"}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"6"}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798214321,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798214322,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798214322,"id":"chatcmpl-U1GW9AySVPrqb9y2BX2aHpLaZOiEuEzv","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":265}},"timings":{"cache_n":265,"prompt_n":1,"prompt_ms":164.855,"prompt_per_token_ms":164.855,"prompt_per_second":6.065936732279883,"predicted_n":36,"predicted_ms":5321.497,"predicted_per_token_ms":147.8193611111111,"predicted_per_second":6.765013679421411}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","tool_calls":[{"id":"gKa5M19K14348UQXU7vOgchePl6ljOOI","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"lookup_order"},"type":"function"}],"content":null},{"role":"tool","tool_call_id":"gKa5M19K14348UQXU7vOgchePl6ljOOI","content":"Packed."}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214325,"id":"chatcmpl-gPulfwhgNcWfJGAVt3XrbZ5pi5fQ5cJ0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Pack"}}],"created":1798214325,"id":"chatcmpl-gPulfwhgNcWfJGAVt3XrbZ5pi5fQ5cJ0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"ed"}}],"created":1798214325,"id":"chatcmpl-gPulfwhgNcWfJGAVt3XrbZ5pi5fQ5cJ0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798214325,"id":"chatcmpl-gPulfwhgNcWfJGAVt3XrbZ5pi5fQ5cJ0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798214325,"id":"chatcmpl-gPulfwhgNcWfJGAVt3XrbZ5pi5fQ5cJ0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798214325,"id":"chatcmpl-gPulfwhgNcWfJGAVt3XrbZ5pi5fQ5cJ0","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"timings":{"cache_n":301,"prompt_n":18,"prompt_ms":2272.813,"prompt_per_token_ms":126.26738888888889,"prompt_per_second":7.919701268868137,"predicted_n":4,"predicted_ms":590.358,"predicted_per_token_ms":147.5895,"predicted_per_second":6.775549751167936}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"messages":[{"role":"user","content":"Look
      up order B456."},{"role":"assistant","content":null,"tool_calls":[{"type":"function","function":{"name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}"},"id":"call_c2b9573e275642c2ad37652f"}]},{"role":"tool","tool_call_id":"call_c2b9573e275642c2ad37652f","content":"Shipped."}],"max_tokens":48,"stream_options":{"include_usage":true},"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Order"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" B"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"4"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"5"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"6"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" has"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" been"}}],"created":1798214327,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" shipped"}}],"created":1798214328,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798214328,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798214328,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[],"created":1798214328,"id":"chatcmpl-k32lDkjtnL8eOrN3Tzp3wcLs1qbGnYU4","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","usage":{"completion_tokens":10,"prompt_tokens":319,"total_tokens":329,"prompt_tokens_details":{"cached_tokens":310}},"timings":{"cache_n":310,"prompt_n":9,"prompt_ms":1209.737,"prompt_per_token_ms":134.41522222222224,"prompt_per_second":7.439633573247738,"predicted_n":10,"predicted_ms":1162.925,"predicted_per_token_ms":116.29249999999999,"predicted_per_second":8.5990068147129}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
