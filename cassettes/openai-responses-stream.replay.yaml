interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"Look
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_9ymWgrdFvSVs6BFWuCM3xBzRwvk3D8hy","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_9ymWgrdFvSVs6BFWuCM3xBzRwvk3D8hy","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R","name":"lookup_order","type":"function_call","status":"in_progress"}}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"order","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"_","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"id","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"B","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"4","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"5","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"6","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"}","item_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R"}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\"order_id\":
        \"B456\"}","call_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R","name":"lookup_order"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_9ymWgrdFvSVs6BFWuCM3xBzRwvk3D8hy","object":"response","created_at":1798214346,"status":"completed","model":"smollm2-360m","output":[{"type":"function_call","status":"completed","arguments":"{\"order_id\":
        \"B456\"}","call_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R","name":"lookup_order"}],"usage":{"input_tokens":266,"output_tokens":36,"total_tokens":302,"input_tokens_details":{"cached_tokens":265}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"Look
      up order B456."},{"arguments":"{\"order_id\": \"B456\"}","call_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R","name":"lookup_order","type":"function_call","status":"completed"},{"type":"function_call_output","call_id":"fc_0Ah5uau0D9jslNSiLFNHHY8yJXr9eD2R","output":"Packed."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_my2GoRzbLhrxj53301jAav4QWycMQwon","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_my2GoRzbLhrxj53301jAav4QWycMQwon","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","delta":"Pack"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","delta":"ed"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","text":"Packed."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Packed."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Packed."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_my2GoRzbLhrxj53301jAav4QWycMQwon","object":"response","created_at":1798214349,"status":"completed","model":"smollm2-360m","output":[{"type":"message","status":"completed","id":"msg_Eaytza5lvBbbqPyhs3ADJ2R9K9aZHiwD","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Packed."}],"role":"assistant"}],"usage":{"input_tokens":319,"output_tokens":4,"total_tokens":323,"input_tokens_details":{"cached_tokens":301}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"Look
      up order B456."},{"type":"function_call","name":"lookup_order","arguments":"{\"order_id\":
      \"B456\"}","call_id":"call_07988ea1bf0a4bc091dba07c"},{"type":"function_call_output","call_id":"call_07988ea1bf0a4bc091dba07c","output":"Shipped."}],"max_output_tokens":48,"temperature":0,"tools":[{"strict":false,"type":"function","name":"get_weather","description":"Get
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_br6bcudsbfOAVyRWpN3pjB7PEpperstI","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_br6bcudsbfOAVyRWpN3pjB7PEpperstI","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"Order"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"
        B"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"4"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"5"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"6"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"
        has"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"
        been"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"
        shipped"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","text":"Order
        B456 has been shipped."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Order
        B456 has been shipped."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Order
        B456 has been shipped."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_br6bcudsbfOAVyRWpN3pjB7PEpperstI","object":"response","created_at":1798214352,"status":"completed","model":"smollm2-360m","output":[{"type":"message","status":"completed","id":"msg_QRRXRmojFIzsuwL649J54t7aFkA1wAUo","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Order
        B456 has been shipped."}],"role":"assistant"}],"usage":{"input_tokens":319,"output_tokens":10,"total_tokens":329,"input_tokens_details":{"cached_tokens":310}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
