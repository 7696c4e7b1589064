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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798208586,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"7wQCZTUrGZo1CGnayZrsejBuvPdYDI5n","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798208589,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798208589,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798208590,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798208590,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798208590,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798208590,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798208591,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798208591,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798208592,"id":"chatcmpl-1g7dbpu6aWSebyWLP9AkeiXatRM9PqUh","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":228.844,"prompt_per_token_ms":228.844,"prompt_per_second":4.369789026585797,"predicted_n":31,"predicted_ms":6542.057,"predicted_per_token_ms":211.03409677419353,"predicted_per_second":4.738570758402136}}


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
      \"Paris\"}"},"id":"7wQCZTUrGZo1CGnayZrsejBuvPdYDI5n"}]},{"role":"tool","content":"Sunny,
      21 degrees.","tool_call_id":"7wQCZTUrGZo1CGnayZrsejBuvPdYDI5n"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798208595,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798208595,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798208596,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798208596,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798208596,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798208596,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798208596,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798208597,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798208597,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798208597,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798208597,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798208597,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798208598,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798208598,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798208598,"id":"chatcmpl-EYhgtqAeWMOvT5xedNAXpZnLvwpoIfiW","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":3069.181,"prompt_per_token_ms":133.44265217391305,"prompt_per_second":7.493855852750294,"predicted_n":14,"predicted_ms":2521.522,"predicted_per_token_ms":180.10871428571429,"predicted_per_second":5.552202201686125}}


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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798208598,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"id":"djFTJsEHfffOrZb1MYLdvKuxuz6egTLV","type":"function","function":{"name":"get_weather","arguments":"{"}}]}}],"created":1798208600,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798208601,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"city"}}]}}],"created":1798208601,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\":"}}]}}],"created":1798208601,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"
        \""}}]}}],"created":1798208601,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"Paris"}}]}}],"created":1798208602,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"\""}}]}}],"created":1798208602,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}],"created":1798208602,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"tool_calls","index":0,"delta":{}}],"created":1798208603,"id":"chatcmpl-WBTmhH84rU7ADsr5S72Fj9TiUY9Rqq3G","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":264,"prompt_n":1,"prompt_ms":207.638,"prompt_per_token_ms":207.638,"prompt_per_second":4.816074129012994,"predicted_n":31,"predicted_ms":5195.038,"predicted_per_token_ms":167.58187096774193,"predicted_per_second":5.967232578471996}}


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
      \"Paris\"}"},"id":"djFTJsEHfffOrZb1MYLdvKuxuz6egTLV"}]},{"role":"tool","content":"Sunny,
      21 degrees.","tool_call_id":"djFTJsEHfffOrZb1MYLdvKuxuz6egTLV"}],"max_tokens":48,"parallel_tool_calls":true,"temperature":0.0,"tool_choice":"auto","tools":[{"type":"function","function":{"name":"get_weather","description":"Get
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
      string: 'data: {"choices":[{"finish_reason":null,"index":0,"delta":{"role":"assistant","content":null}}],"created":1798208607,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"Paris"}}],"created":1798208607,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" is"}}],"created":1798208607,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" currently"}}],"created":1798208607,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" sunny"}}],"created":1798208607,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" with"}}],"created":1798208608,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" a"}}],"created":1798208608,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" temperature"}}],"created":1798208608,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" of"}}],"created":1798208608,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" "}}],"created":1798208608,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"2"}}],"created":1798208609,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"1"}}],"created":1798208609,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":" degrees"}}],"created":1798208609,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":null,"index":0,"delta":{"content":"."}}],"created":1798208609,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk"}


        data: {"choices":[{"finish_reason":"stop","index":0,"delta":{}}],"created":1798208609,"id":"chatcmpl-sj7kAuGY1NxrUm2JTKpL116Phq4R0BFz","model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion.chunk","timings":{"cache_n":295,"prompt_n":23,"prompt_ms":3259.901,"prompt_per_token_ms":141.7348260869565,"prompt_per_second":7.05542898388632,"predicted_n":14,"predicted_ms":2755.476,"predicted_per_token_ms":196.8197142857143,"predicted_per_second":5.0807918486678885}}


        data: [DONE]


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
