interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}},{"strict":false,"type":"function","name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}},{"strict":false,"type":"function","name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/responses
  response:
    body:
      string: '{"completed_at":1798205645,"created_at":1798205645,"id":"resp_XwMcrWw7sJEnRY9FZCqXTRezAp4Bafmp","model":"smollm2-360m","object":"response","output":[{"type":"function_call","status":"completed","arguments":"{\"city\":
        \"Paris\"}","call_id":"fc_q14mCbJvtvEdT2YZTgirgC07ML21wD87","name":"get_weather"}],"status":"completed","usage":{"input_tokens":265,"output_tokens":31,"total_tokens":296,"input_tokens_details":{"cached_tokens":264}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"What
      is the weather in Paris?"},{"arguments":"{\"city\": \"Paris\"}","call_id":"fc_q14mCbJvtvEdT2YZTgirgC07ML21wD87","name":"get_weather","type":"function_call","status":"completed"},{"type":"function_call_output","call_id":"fc_q14mCbJvtvEdT2YZTgirgC07ML21wD87","output":"Sunny,
      21 degrees."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}},{"strict":false,"type":"function","name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}},{"strict":false,"type":"function","name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/responses
  response:
    body:
      string: '{"completed_at":1798205648,"created_at":1798205648,"id":"resp_vlx4XUqGfYYOy2Q9t4qSvfsGNpzMgrsf","model":"smollm2-360m","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}],"id":"msg_6rjrqfRxri6PnTn22mwyx0orbvAC5oFH","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":318,"output_tokens":14,"total_tokens":332,"input_tokens_details":{"cached_tokens":295}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"What
      is the weather in Paris?"}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}},{"strict":false,"type":"function","name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}},{"strict":false,"type":"function","name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/responses
  response:
    body:
      string: '{"completed_at":1798205652,"created_at":1798205652,"id":"resp_4YZl9UDUQXpFzTnfC2NUP7e62YCZxDtI","model":"smollm2-360m","object":"response","output":[{"type":"function_call","status":"completed","arguments":"{\"city\":
        \"Paris\"}","call_id":"fc_DW5g2uYjU1KnpOH5V5HrgR0iR6v9CGoX","name":"get_weather"}],"status":"completed","usage":{"input_tokens":265,"output_tokens":31,"total_tokens":296,"input_tokens_details":{"cached_tokens":264}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"What
      is the weather in Paris?"},{"arguments":"{\"city\": \"Paris\"}","call_id":"fc_DW5g2uYjU1KnpOH5V5HrgR0iR6v9CGoX","name":"get_weather","type":"function_call","status":"completed"},{"type":"function_call_output","call_id":"fc_DW5g2uYjU1KnpOH5V5HrgR0iR6v9CGoX","output":"Sunny,
      21 degrees."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
      the weather in a city.","parameters":{"additionalProperties":false,"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}},{"strict":false,"type":"function","name":"lookup_order","description":"Look
      up an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}},{"strict":false,"type":"function","name":"cancel_order","description":"Cancel
      an order.","parameters":{"additionalProperties":false,"properties":{"order_id":{"type":"string"}},"required":["order_id"],"type":"object"}}]}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/responses
  response:
    body:
      string: '{"completed_at":1798205655,"created_at":1798205655,"id":"resp_4sZ7tRWBM4T7q1apykUQkojDhEcODmK3","model":"smollm2-360m","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}],"id":"msg_KPcDJ45ZMF1Cqhp3lnoB5bn5YCeNyEek","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":318,"output_tokens":14,"total_tokens":332,"input_tokens_details":{"cached_tokens":295}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
