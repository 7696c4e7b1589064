interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"Look
      up order B456."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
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
      string: '{"completed_at":1798214334,"created_at":1798214334,"id":"resp_10ZtRCurNmFkqpJhL9G1K0W7yKRWPylr","model":"smollm2-360m","object":"response","output":[{"type":"function_call","status":"completed","arguments":"{\"order_id\":
        \"B456\"}","call_id":"fc_4S6UlgkWPHgZVhNNIL7WTtQb7MYr5lcA","name":"lookup_order"}],"status":"completed","usage":{"input_tokens":266,"output_tokens":36,"total_tokens":302,"input_tokens_details":{"cached_tokens":265}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"Look
      up order B456."},{"arguments":"{\"order_id\": \"B456\"}","call_id":"fc_4S6UlgkWPHgZVhNNIL7WTtQb7MYr5lcA","name":"lookup_order","type":"function_call","status":"completed"},{"type":"function_call_output","call_id":"fc_4S6UlgkWPHgZVhNNIL7WTtQb7MYr5lcA","output":"Packed."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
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
      string: '{"completed_at":1798214337,"created_at":1798214337,"id":"resp_tc4BiMKCeNBpq9z4Tt1wCpR9WmrjjFhv","model":"smollm2-360m","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Packed."}],"id":"msg_ATPduJIi0TsMvLaLlnvufW8pg74XdVJ2","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":319,"output_tokens":4,"total_tokens":323,"input_tokens_details":{"cached_tokens":301}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":false,"input":[{"role":"user","content":"Look
      up order B456."},{"type":"function_call","name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}","call_id":"call_bc382bb536294856a9067b50"},{"type":"function_call_output","call_id":"call_bc382bb536294856a9067b50","output":"Shipped."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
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
      string: '{"completed_at":1798214340,"created_at":1798214340,"id":"resp_rewE2jPlNQkFj2Opnbzj4P0X9YV99hWo","model":"smollm2-360m","object":"response","output":[{"content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Order
        B456 has been shipped."}],"id":"msg_sOmH6QNaXmAIkXFr1biPNqaJbzEqKKyF","role":"assistant","status":"completed","type":"message"}],"status":"completed","usage":{"input_tokens":319,"output_tokens":10,"total_tokens":329,"input_tokens_details":{"cached_tokens":310}}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
