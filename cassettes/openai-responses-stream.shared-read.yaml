interactions:
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"What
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_k1PUTb3ClFnn23YK1aXCg28FgUQxNGly","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_k1PUTb3ClFnn23YK1aXCg28FgUQxNGly","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc","name":"get_weather","type":"function_call","status":"in_progress"}}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"city","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"Paris","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"}","item_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc"}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\"city\":
        \"Paris\"}","call_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc","name":"get_weather"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_k1PUTb3ClFnn23YK1aXCg28FgUQxNGly","object":"response","created_at":1798205659,"status":"completed","model":"smollm2-360m","output":[{"type":"function_call","status":"completed","arguments":"{\"city\":
        \"Paris\"}","call_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc","name":"get_weather"}],"usage":{"input_tokens":265,"output_tokens":31,"total_tokens":296,"input_tokens_details":{"cached_tokens":264}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"What
      is the weather in Paris?"},{"arguments":"{\"city\": \"Paris\"}","call_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc","name":"get_weather","type":"function_call","status":"completed"},{"type":"function_call_output","call_id":"fc_OEXqd1gMuE5rgYoSLa2AnKEFuCM7skrc","output":"Sunny,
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_5MSaHJ3dfBVNeGOpXHlRwgKlxpMpvnOc","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_5MSaHJ3dfBVNeGOpXHlRwgKlxpMpvnOc","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"Paris"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        is"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        currently"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        sunny"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        with"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        a"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        temperature"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        of"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        "}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"2"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"1"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"
        degrees"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","text":"Paris
        is currently sunny with a temperature of 21 degrees."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_5MSaHJ3dfBVNeGOpXHlRwgKlxpMpvnOc","object":"response","created_at":1798205662,"status":"completed","model":"smollm2-360m","output":[{"type":"message","status":"completed","id":"msg_F1Yr9oFxmAWKRIY1ea53YPCUoX27c8it","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}],"role":"assistant"}],"usage":{"input_tokens":318,"output_tokens":14,"total_tokens":332,"input_tokens_details":{"cached_tokens":295}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"What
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_RyBWXihSsGp2JXWaUji3MgCamqI9vtzf","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_RyBWXihSsGp2JXWaUji3MgCamqI9vtzf","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"arguments":"","call_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp","name":"get_weather","type":"function_call","status":"in_progress"}}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"{","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"city","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\":","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":" \"","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"Paris","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"\"","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.function_call_arguments.delta

        data: {"type":"response.function_call_arguments.delta","delta":"}","item_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp"}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"function_call","status":"completed","arguments":"{\"city\":
        \"Paris\"}","call_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp","name":"get_weather"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_RyBWXihSsGp2JXWaUji3MgCamqI9vtzf","object":"response","created_at":1798205667,"status":"completed","model":"smollm2-360m","output":[{"type":"function_call","status":"completed","arguments":"{\"city\":
        \"Paris\"}","call_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp","name":"get_weather"}],"usage":{"input_tokens":265,"output_tokens":31,"total_tokens":296,"input_tokens_details":{"cached_tokens":264}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
- request:
    body: '{"model":"smollm2-360m","stream":true,"input":[{"role":"user","content":"What
      is the weather in Paris?"},{"arguments":"{\"city\": \"Paris\"}","call_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp","name":"get_weather","type":"function_call","status":"completed"},{"type":"function_call_output","call_id":"fc_1ufdaZ7MTBU8Mo7Hgeo9ihvcGYtG6yTp","output":"Sunny,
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
      string: 'event: response.created

        data: {"type":"response.created","response":{"id":"resp_GLMDpjMbuwtkzbbSDjyRRQ5Cul0SINnP","object":"response","status":"in_progress"}}


        event: response.in_progress

        data: {"type":"response.in_progress","response":{"id":"resp_GLMDpjMbuwtkzbbSDjyRRQ5Cul0SINnP","object":"response","status":"in_progress"}}


        event: response.output_item.added

        data: {"type":"response.output_item.added","item":{"content":[],"id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","role":"assistant","status":"in_progress","type":"message"}}


        event: response.content_part.added

        data: {"type":"response.content_part.added","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","part":{"type":"output_text","text":""}}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"Paris"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        is"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        currently"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        sunny"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        with"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        a"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        temperature"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        of"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        "}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"2"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"1"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"
        degrees"}


        event: response.output_text.delta

        data: {"type":"response.output_text.delta","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","delta":"."}


        event: response.output_text.done

        data: {"type":"response.output_text.done","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","text":"Paris
        is currently sunny with a temperature of 21 degrees."}


        event: response.content_part.done

        data: {"type":"response.content_part.done","item_id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","part":{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}}


        event: response.output_item.done

        data: {"type":"response.output_item.done","item":{"type":"message","status":"completed","id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}],"role":"assistant"}}


        event: response.completed

        data: {"type":"response.completed","response":{"id":"resp_GLMDpjMbuwtkzbbSDjyRRQ5Cul0SINnP","object":"response","created_at":1798205670,"status":"completed","model":"smollm2-360m","output":[{"type":"message","status":"completed","id":"msg_AD8CugbTnbe2z21q7hZPGkFKfH1u0Sko","content":[{"type":"output_text","annotations":[],"logprobs":[],"text":"Paris
        is currently sunny with a temperature of 21 degrees."}],"role":"assistant"}],"usage":{"input_tokens":318,"output_tokens":14,"total_tokens":332,"input_tokens_details":{"cached_tokens":295}}}}


        '
    headers:
      content-type:
      - text/event-stream
    status:
      code: 200
      message: OK
version: 1
