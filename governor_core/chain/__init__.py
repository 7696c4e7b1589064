"""The state of a tool call, a model step, a turn and a conversation, and the stages that all calls pass."""
