interactions:
- request:
    body: '{"model":"smollm2-360m","stream":false,"messages":[{"role":"system","content":"You
      are designed to help with a variety of tasks, from answering questions to providing
      summaries to other types of analyses.\n\n## Tools\n\nYou have access to a wide
      variety of tools. You are responsible for using the tools in any sequence you
      deem appropriate to complete the task at hand.\nThis may require breaking the
      task into subtasks and using different tools to complete each subtask.\n\nYou
      have access to the following tools:\n> Tool Name: get_weather\nTool Description:
      Get the weather in a city.\nTool Args: {\"properties\": {\"city\": {\"title\":
      \"City\", \"type\": \"string\"}}, \"required\": [\"city\"], \"type\": \"object\"}\n\n\n\n##
      Output Format\n\nPlease answer in the same language as the question and use
      the following format:\n\n```\nThought: The current language of the user is:
      (user''s language). I need to use a tool to help me answer the question.\nAction:
      tool name (one of get_weather) if using a tool.\nAction Input: the input to
      the tool, in a JSON format representing the kwargs (e.g. {\"input\": \"hello
      world\", \"num_beams\": 5})\n```\n\nPlease ALWAYS start with a Thought.\n\nNEVER
      surround your response with markdown code markers. You may use code markers
      within your response if you need to.\n\nPlease use a valid JSON format for the
      Action Input. Do NOT do this {''input'': ''hello world'', ''num_beams'': 5}.
      If you include the \"Action:\" line, then you MUST include the \"Action Input:\"
      line too, even if the tool does not need kwargs, in that case you MUST use \"Action
      Input: {}\".\n\nIf this format is used, the tool will respond in the following
      format:\n\n```\nObservation: tool response\n```\n\nYou should keep repeating
      the above format till you have enough information to answer the question without
      using any more tools. At that point, you MUST respond in one of the following
      two formats:\n\n```\nThought: I can answer without using any more tools. I''ll
      use the user''s language to answer\nAnswer: [your answer here (In the same language
      as the user''s question)]\n```\n\n```\nThought: I cannot answer the question
      with the provided tools.\nAnswer: [your answer here (In the same language as
      the user''s question)]\n```\n\n## Current Conversation\n\nBelow is the current
      conversation consisting of interleaving human and assistant messages.\n"},{"role":"user","content":"What
      is the capital of France?"}],"max_tokens":48,"temperature":0.0}'
    headers:
      Content-Type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/chat/completions
  response:
    body:
      string: '{"choices":[{"finish_reason":"stop","index":0,"message":{"role":"assistant","content":"The
        capital of France is Paris."}}],"created":1798214850,"model":"smollm2-360m","system_fingerprint":"b1-3c585b3","object":"chat.completion","usage":{"completion_tokens":8,"prompt_tokens":559,"total_tokens":567,"prompt_tokens_details":{"cached_tokens":3}},"id":"chatcmpl-0Z6r66z3220NCU6qCWFrDGC8U55gY8pZ","timings":{"cache_n":3,"prompt_n":556,"prompt_ms":13893.469,"prompt_per_token_ms":24.988253597122302,"prompt_per_second":40.018803079346135,"predicted_n":8,"predicted_ms":1774.77,"predicted_per_token_ms":221.84625,"predicted_per_second":4.50762634031452}}'
    headers:
      content-type:
      - application/json; charset=utf-8
    status:
      code: 200
      message: OK
version: 1
