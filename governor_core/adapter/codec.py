"""The translation between a framework's model calls and `governor_core.transcript`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeVar

from governor_core.adapter import model_settings
from governor_core.chain.step import ModelName
from governor_core.context.blocks import breakpoints_in, image_in, rewritten, with_breakpoint
from governor_core.replay.eligibility import validated
from governor_core.transcript import Answer, Attachment, Message, ModelRequest, Part, ToolUse, Usage

Request = TypeVar("Request")
Response = TypeVar("Response")

_REASONING_FIELDS = ("reasoning", "thinking", "thought")


class ModelCodec(ABC, Generic[Request, Response]):
    """Translates a framework's model requests and responses. `Run.step` calls a method only if it must.

    An adapter subclasses it and writes the four abstract methods. The static methods are helpers for them.

    Attributes:
        continues_conversation: False for a call beside the conversation, such as one that formats its answer.
    """

    continues_conversation = True

    @abstractmethod
    def describe(self, request: Request) -> ModelRequest:
        """Returns everything that the model would be sent."""

    @abstractmethod
    def apply_edits(self, request: Request, edited: ModelRequest) -> Request:
        """Returns a copy of the request with the messages, the tools and the cache plan of `edited`.

        A message whose `native` is None is a new one, and has the role `"user"`.
        """

    @abstractmethod
    def to_answer(self, request: Request, response: Response) -> Answer:
        """Translates the model's response. `Ending.answer` does most of the work."""

    @abstractmethod
    def from_answer(self, request: Request, answer: Answer) -> Response:
        """Builds a response from an answer that the governor gives itself. Its calls have ids."""

    def usage_of(self, request: Request, response: Response) -> Usage | None:
        """Returns a response's tokens, or None if it reports none. `Usage.parsed` does most of the work.

        This and `model_of` run at every step. Override both, as the defaults translate everything.
        """
        answer = self.to_answer(request, response)
        return answer.usage or Usage.parsed(
            {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens}
        )

    def is_from_cache(self, response: Response) -> bool:
        """Says whether the framework's own cache gave a response, which then does not count as spend."""
        return False

    def model_of(self, request: Request) -> ModelName:
        """Returns the model that a request asks for, so that it can be priced."""
        return ModelName.found_in(self.describe(request).model.get)

    def with_calls(self, response: Response, calls: Sequence[ToolUse]) -> Response:
        """Returns the model's response with these names and arguments for its calls, in the same order.

        Fixed selection needs it, and that `apply_edits` writes the calls of each `rerouted` message.
        """
        raise NotImplementedError

    def unseen_change(self, request: Request) -> tuple[str, str] | None:
        """Returns a cause and its fix if later code may change the request. Nothing is replayed then."""
        return None

    @staticmethod
    def settings_of(model: Any) -> dict[str, Any]:
        """Reads the endpoint and parameters of a model object that is a pydantic model, without secrets."""
        return model_settings.settings_of(model)

    @staticmethod
    def reasoning_in(fields: Mapping[str, Any]) -> list[str]:
        """Returns the names of a provider's message fields that hold the model's reasoning."""
        return [
            name
            for name, value in fields.items()
            if value and (name == "extra_content" or any(word in name for word in _REASONING_FIELDS))
        ]

    @staticmethod
    def read_content(content: str | Sequence[Any]) -> tuple[Part, ...]:
        """Reads text or a list of content blocks. Empty texts and the blocks of tool calls are left out."""
        blocks = [content] if isinstance(content, str) else content
        return tuple(part for block in blocks if (part := _part(block)))

    @staticmethod
    def write_content(message: Message, original: object = None, text_type: str = "text") -> str | list[Any]:
        """Returns a message's text, or its content blocks if it holds more than text.

        Fields on the blocks of its `original` content, such as `cache_control`, are kept.
        """
        return rewritten(original, message.parts, text_type)

    @staticmethod
    def breakpoints_in(value: object) -> list[str]:
        """Returns the lifetime of each cache breakpoint in content blocks, or a message's or tool's dict."""
        return breakpoints_in(value)

    @staticmethod
    def with_breakpoint(
        content: str | Sequence[Any], fields: Mapping[str, Any], text_type: str = "text"
    ) -> list[Any]:
        """Returns a copy of a message's content with the result of `CachePlan.fields` on its last block."""
        return with_breakpoint(content, fields, text_type)

    @staticmethod
    def validate(value: Any, schema: Mapping[str, Any]) -> Any:
        """Returns the value if it satisfies a JSON Schema, and raises if not. For `OutputFormat.parse`."""
        return validated(value, schema)


def _part(block: str | Mapping[str, Any]) -> Part | None:
    if isinstance(block, str):
        return block
    match block.get("type"):
        case "text":
            return str(block.get("text", ""))
        case "tool_call" | "tool_use" | "function_call":
            return None
        case "image" | "image_url" | "input_image":
            return Attachment("image", image_in(block), block)
        case "reasoning" | "thinking" | "redacted_thinking":
            return Attachment("reasoning", native=block)
        case _:
            return Attachment("other", native=block)
