"""The JSON of OpenAI's two APIs, which the OpenAI SDK and the Agents SDK both use. It imports neither."""
