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
        \"Paris\"}"},"id":"8GMQF0MAFocs7PlDC9MRI4xYRaQJLcmX"}]}}],"created":1798205323,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":0}},"id":"chatcmpl-PdzDCZwpUBvHh3RiKhmUH99L1HAJVNVF","timings":{"cache_n":0,"prompt_n":265,"prompt_ms":3613.603,"prompt_per_token_ms":13.636237735849058,"prompt_per_second":73.33401040457404,"predicted_n":31,"predicted_ms":4247.33,"predicted_per_token_ms":137.0106451612903,"predicted_per_second":7.298702949853202}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"What is the
      weather in Paris?"},{"content":"","role":"assistant","tool_calls":[{"id":"8GMQF0MAFocs7PlDC9MRI4xYRaQJLcmX","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"8GMQF0MAFocs7PlDC9MRI4xYRaQJLcmX","content":"Sunny,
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
        is sunny with a temperature of 21 degrees."}}],"created":1798205326,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":13,"prompt_tokens":318,"total_tokens":331,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-LCR2SbgtOmo45skTiSHfWMCPNHIA0ZYO","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2346.61,"prompt_per_token_ms":102.02652173913044,"prompt_per_second":9.80137304451954,"predicted_n":13,"predicted_ms":1508.827,"predicted_per_token_ms":116.06361538461539,"predicted_per_second":8.615964587060015}}'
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
        \"Paris\"}"},"id":"bYg5KWx08wNwjtKSILMtAOKJC4vqmSUA"}]}}],"created":1798205331,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":31,"prompt_tokens":265,"total_tokens":296,"prompt_tokens_details":{"cached_tokens":264}},"id":"chatcmpl-wX0iRBDBoK3QAtndHAocyguXM8rUDYhR","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":105.892,"prompt_per_token_ms":105.892,"prompt_per_second":9.44358402901069,"predicted_n":31,"predicted_ms":4560.712,"predicted_per_token_ms":147.1197419354839,"predicted_per_second":6.797184299293619}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"What is the
      weather in Paris?"},{"content":"","role":"assistant","tool_calls":[{"id":"bYg5KWx08wNwjtKSILMtAOKJC4vqmSUA","function":{"arguments":"{\"city\":
      \"Paris\"}","name":"get_weather"},"type":"function"}]},{"role":"tool","tool_call_id":"bYg5KWx08wNwjtKSILMtAOKJC4vqmSUA","content":"Sunny,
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
        is currently sunny with a temperature of 21 degrees."}}],"created":1798205335,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":14,"prompt_tokens":318,"total_tokens":332,"prompt_tokens_details":{"cached_tokens":295}},"id":"chatcmpl-wbHWuj5oFxZEDMWPieLwTRDAOmNWCvHG","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":2174.562,"prompt_per_token_ms":94.54617391304348,"prompt_per_second":10.576842600946767,"predicted_n":14,"predicted_ms":1617.558,"predicted_per_token_ms":115.53985714285714,"predicted_per_second":8.655021952844967}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"B456\"}"},"id":"UTT10rFTD6OntSdtXJD0c0rUvtWC2gYY"}]}}],"created":1798205340,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-0qF5P5AfPG6LyAQtQNi8q7quLhLsx31e","timings":{"cache_n":252,"prompt_n":14,"prompt_ms":1100.425,"prompt_per_token_ms":78.60178571428571,"prompt_per_second":12.722357271054365,"predicted_n":36,"predicted_ms":4274.526,"predicted_per_token_ms":118.73683333333332,"predicted_per_second":8.421986437794507}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."},{"content":"","role":"assistant","tool_calls":[{"id":"UTT10rFTD6OntSdtXJD0c0rUvtWC2gYY","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"UTT10rFTD6OntSdtXJD0c0rUvtWC2gYY","content":"Packed."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798205343,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-wNMnS5HsSZXnSYBB2h7F2NN51h2wEijW","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":1793.045,"prompt_per_token_ms":99.61361111111111,"prompt_per_second":10.038788764364531,"predicted_n":4,"predicted_ms":603.191,"predicted_per_token_ms":150.79775,"predicted_per_second":6.631398678030673}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"B456\"}"},"id":"nBeziLkea5wDd3WzxbLAUgGOKhSj5gyJ"}]}}],"created":1798205347,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":265}},"id":"chatcmpl-qL1N0Wa7SjLV7PvpWwHfTLWaLWNvFkUH","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":120.003,"prompt_per_token_ms":120.003,"prompt_per_second":8.333125005208203,"predicted_n":36,"predicted_ms":4367.985,"predicted_per_token_ms":121.33291666666666,"predicted_per_second":8.241786544596652}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."},{"content":"","role":"assistant","tool_calls":[{"id":"nBeziLkea5wDd3WzxbLAUgGOKhSj5gyJ","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"nBeziLkea5wDd3WzxbLAUgGOKhSj5gyJ","content":"Packed."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798205350,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-YVQ2PgJoRFutITZd3ajScwBVeSQ2jhpo","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":1958.371,"prompt_per_token_ms":108.7983888888889,"prompt_per_second":9.191312575604927,"predicted_n":4,"predicted_ms":351.944,"predicted_per_token_ms":87.986,"predicted_per_second":11.365444502534494}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"B456\"}"},"id":"roAX7HUkK5DXHpueDX8W6hU6RBQ7Sab6"}]}}],"created":1798205354,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":265}},"id":"chatcmpl-dHL6OmVbUUEsfEJWniRQuJ2fM6A1F9Rp","timings":{"cache_n":265,"prompt_n":1,"prompt_ms":157.0,"prompt_per_token_ms":157.0,"prompt_per_second":6.369426751592357,"predicted_n":36,"predicted_ms":4063.743,"predicted_per_token_ms":112.88175,"predicted_per_second":8.858827932770355}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."},{"content":"","role":"assistant","tool_calls":[{"id":"roAX7HUkK5DXHpueDX8W6hU6RBQ7Sab6","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"roAX7HUkK5DXHpueDX8W6hU6RBQ7Sab6","content":"Packed."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Packed."}}],"created":1798205356,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":4,"prompt_tokens":319,"total_tokens":323,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-KzRa6qBSs6fxKpW7EwZBFYhlGA4rJaHG","timings":{"cache_n":301,"prompt_n":18,"prompt_ms":1620.486,"prompt_per_token_ms":90.027,"prompt_per_second":11.107778777477868,"predicted_n":4,"predicted_ms":400.395,"predicted_per_token_ms":100.09875,"predicted_per_second":9.990134741942333}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Cancel order
      B456."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"tool_calls","index":0,"message":{"role":"assistant","content":"","tool_calls":[{"type":"function","function":{"name":"cancel_order","arguments":"{\"order_id\":
        \"B456\"}"},"id":"w3SMa6lz9FV0uCl1YIXoYBMpMgptRK1N"}]}}],"created":1798205361,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-jP95cHEzV5f0icJaVQ8lH2LhY9jdCkgZ","timings":{"cache_n":252,"prompt_n":14,"prompt_ms":1541.57,"prompt_per_token_ms":110.11214285714286,"prompt_per_second":9.081650525114007,"predicted_n":36,"predicted_ms":3774.884,"predicted_per_token_ms":104.8578888888889,"predicted_per_second":9.536716889843502}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Cancel order
      B456."},{"content":"","role":"assistant","tool_calls":[{"id":"w3SMa6lz9FV0uCl1YIXoYBMpMgptRK1N","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"cancel_order"},"type":"function"}]},{"role":"tool","tool_call_id":"w3SMa6lz9FV0uCl1YIXoYBMpMgptRK1N","content":"Cancelled."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Cancelled."}}],"created":1798205364,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":5,"prompt_tokens":320,"total_tokens":325,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-YvjqTXYjmiRY9zqdQtvxRNQZN4M5viTp","timings":{"cache_n":301,"prompt_n":19,"prompt_ms":1723.405,"prompt_per_token_ms":90.70552631578947,"prompt_per_second":11.024686594271225,"predicted_n":5,"predicted_ms":487.645,"predicted_per_token_ms":97.529,"predicted_per_second":10.25336053891663}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
        \"B456\"}"},"id":"UwGInvhtm5Ic2i34gnFXAcHCq9TZ7oH6"}]}}],"created":1798205369,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-wcSRaZuWr9vdqfkVxP00mw3Rj6oUXiXN","timings":{"cache_n":252,"prompt_n":14,"prompt_ms":1089.423,"prompt_per_token_ms":77.81592857142857,"prompt_per_second":12.850839389291396,"predicted_n":36,"predicted_ms":4055.878,"predicted_per_token_ms":112.66327777777778,"predicted_per_second":8.876006625445834}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Look up order
      B456."},{"content":"","role":"assistant","tool_calls":[{"id":"UwGInvhtm5Ic2i34gnFXAcHCq9TZ7oH6","function":{"arguments":"{\"order_id\":
      \"B456\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"UwGInvhtm5Ic2i34gnFXAcHCq9TZ7oH6","content":"Cancelled."}],"max_tokens":48,"temperature":0,"tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"Order
        B456 has been cancelled."}}],"created":1798205371,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":10,"prompt_tokens":320,"total_tokens":330,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-UJThnMpmvBm0y5SZo2gWPpsMYIT4cy8m","timings":{"cache_n":301,"prompt_n":19,"prompt_ms":1550.069,"prompt_per_token_ms":81.58257894736842,"prompt_per_second":12.257518858837896,"predicted_n":10,"predicted_ms":1012.03,"predicted_per_token_ms":101.203,"predicted_per_second":9.88113000602749}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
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
        \"A123\"}"},"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr"}]}}],"created":1798205377,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":266,"total_tokens":302,"prompt_tokens_details":{"cached_tokens":252}},"id":"chatcmpl-nIhRXMXbR7aOIF2NOE3saGI5y0e1z74b","timings":{"cache_n":252,"prompt_n":14,"prompt_ms":1079.177,"prompt_per_token_ms":77.08407142857142,"prompt_per_second":12.972848754189537,"predicted_n":36,"predicted_ms":4636.934,"predicted_per_token_ms":128.80372222222223,"predicted_per_second":7.763750788775513}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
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
        \"A123\"}"},"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l"}]}}],"created":1798205384,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":325,"total_tokens":361,"prompt_tokens_details":{"cached_tokens":301}},"id":"chatcmpl-XbN68ixdYyRPq10HqErg4452SHlfFbrM","timings":{"cache_n":301,"prompt_n":24,"prompt_ms":2615.193,"prompt_per_token_ms":108.96637500000001,"prompt_per_second":9.177142948914286,"predicted_n":36,"predicted_ms":4085.085,"predicted_per_token_ms":113.47458333333333,"predicted_per_second":8.812546128171139}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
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
        \"A123\"}"},"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP"}]}}],"created":1798205391,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":384,"total_tokens":420,"prompt_tokens_details":{"cached_tokens":360}},"id":"chatcmpl-fMpj0slb094xnjv6irleUvTZZMTOQsIP","timings":{"cache_n":360,"prompt_n":24,"prompt_ms":2268.399,"prompt_per_token_ms":94.51662499999999,"prompt_per_second":10.580149259455679,"predicted_n":36,"predicted_ms":4808.762,"predicted_per_token_ms":133.5767222222222,"predicted_per_second":7.486334320559013}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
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
        \"A123\"}"},"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP"}]}}],"created":1798205399,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":443,"total_tokens":479,"prompt_tokens_details":{"cached_tokens":419}},"id":"chatcmpl-b7WIVTdHygB3IT8uAx7ErvFJpLyZpue4","timings":{"cache_n":419,"prompt_n":24,"prompt_ms":2279.73,"prompt_per_token_ms":94.98875,"prompt_per_second":10.52756247450356,"predicted_n":36,"predicted_ms":5814.0,"predicted_per_token_ms":161.5,"predicted_per_second":6.191950464396284}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","content":"Still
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
        \"A123\"}"},"id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY"}]}}],"created":1798205408,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":502,"total_tokens":538,"prompt_tokens_details":{"cached_tokens":478}},"id":"chatcmpl-xDL3JWHgDcrWGfNEBAT48NlJ9PJLv6Jl","timings":{"cache_n":478,"prompt_n":24,"prompt_ms":3151.744,"prompt_per_token_ms":131.32266666666666,"prompt_per_second":7.614831661454737,"predicted_n":36,"predicted_ms":5476.74,"predicted_per_token_ms":152.13166666666666,"predicted_per_second":6.573253431786062}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","content":"Still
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
        \"A123\"}"},"id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW"}]}}],"created":1798205418,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":561,"total_tokens":597,"prompt_tokens_details":{"cached_tokens":537}},"id":"chatcmpl-WNuiefbaOCLfY0IWgOhYRCJkFx1YmlqT","timings":{"cache_n":537,"prompt_n":24,"prompt_ms":3105.013,"prompt_per_token_ms":129.37554166666666,"prompt_per_second":7.729436237465029,"predicted_n":36,"predicted_ms":7095.794,"predicted_per_token_ms":197.10538888888888,"predicted_per_second":5.073428005378961}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","content":"Still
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
        \"A123\"}"},"id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl"}]}}],"created":1798205428,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":620,"total_tokens":656,"prompt_tokens_details":{"cached_tokens":596}},"id":"chatcmpl-3z5m3o5aqZdjC7jBkgF8EK617pKuSC0k","timings":{"cache_n":596,"prompt_n":24,"prompt_ms":3233.099,"prompt_per_token_ms":134.71245833333333,"prompt_per_second":7.4232184043853895,"predicted_n":36,"predicted_ms":7017.957,"predicted_per_token_ms":194.94325,"predicted_per_second":5.129698001854385}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl","content":"Still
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
        \"A123\"}"},"id":"URQtcPK0iHSNKe10aisRKuyvLdlUAUv4"}]}}],"created":1798205440,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":679,"total_tokens":715,"prompt_tokens_details":{"cached_tokens":655}},"id":"chatcmpl-zAu8wOx5ZAZlu9Lobi8ulgV1bepsGwVf","timings":{"cache_n":655,"prompt_n":24,"prompt_ms":3636.038,"prompt_per_token_ms":151.50158333333334,"prompt_per_second":6.6005910829314764,"predicted_n":36,"predicted_ms":7868.248,"predicted_per_token_ms":218.56244444444442,"predicted_per_second":4.575351463248236}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"URQtcPK0iHSNKe10aisRKuyvLdlUAUv4","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"URQtcPK0iHSNKe10aisRKuyvLdlUAUv4","content":"Still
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
        \"A123\"}"},"id":"lukjZlarP9YZLYDkAW4h078kM0Vss91Q"}]}}],"created":1798205452,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":738,"total_tokens":774,"prompt_tokens_details":{"cached_tokens":714}},"id":"chatcmpl-vwDt90xpdZeJKbjW7WjRNcxBDBCoRXHY","timings":{"cache_n":714,"prompt_n":24,"prompt_ms":4201.459,"prompt_per_token_ms":175.06079166666666,"prompt_per_second":5.712301369595657,"predicted_n":36,"predicted_ms":7596.351,"predicted_per_token_ms":211.00975,"predicted_per_second":4.7391175052337635}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","messages":[{"role":"user","content":"Where is
      order A123?"},{"content":"","role":"assistant","tool_calls":[{"id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"N2VvkJ4EChVrycj5hwE1ycKsU7gmxFzr","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"m5L0h2sVguiO2QoRa2z1H2i1dTYIV15l","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"C926SniDx2QvuxPNQK7wV2bGlNuL4DNP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"H5Ovvw273cE08IK6lixa8rgGitXXwSnP","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"o8pFJelAvENxCw2bBd4HbHYLeDnuuYlY","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"jI06lZWkrWGE4wZDFWvaWXdBpchTxbNW","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"YkLX6cvcEGrEBTgCqqEeGVnbQKHPALrl","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"URQtcPK0iHSNKe10aisRKuyvLdlUAUv4","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"URQtcPK0iHSNKe10aisRKuyvLdlUAUv4","content":"Still
      processing. Call lookup_order again."},{"content":"","role":"assistant","tool_calls":[{"id":"lukjZlarP9YZLYDkAW4h078kM0Vss91Q","function":{"arguments":"{\"order_id\":
      \"A123\"}","name":"lookup_order"},"type":"function"}]},{"role":"tool","tool_call_id":"lukjZlarP9YZLYDkAW4h078kM0Vss91Q","content":"Still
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
        \"A123\"}"},"id":"CVzSk7rZzDVwx1p61j9CvCopo9sYIwCh"}]}}],"created":1798205466,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":36,"prompt_tokens":797,"total_tokens":833,"prompt_tokens_details":{"cached_tokens":773}},"id":"chatcmpl-HgDGK5BBedNVzMVxVU3wOuFZcL0PWwK8","timings":{"cache_n":773,"prompt_n":24,"prompt_ms":5697.618,"prompt_per_token_ms":237.40075000000002,"prompt_per_second":4.212286608193107,"predicted_n":36,"predicted_ms":8196.522,"predicted_per_token_ms":227.68116666666668,"predicted_per_second":4.392106798468911}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
