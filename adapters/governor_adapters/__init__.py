"""Adapters for LangChain, LlamaIndex and the OpenAI SDK. Each needs its extra."""
