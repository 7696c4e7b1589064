"""Translates a `ToolOutput` to a `Reply`, and an `Outcome` back."""

from base64 import b64encode
from typing import Any

from llama_index.core.base.llms.types import ContentBlock, ImageBlock, ThinkingBlock
from llama_index.core.llms import TextBlock
from llama_index.core.tools import ToolOutput

from governor_core import Outcome
from governor_core.adapter import Rendered, Reply, render
from governor_core.transcript import Attachment, Part

_EXTRA = "llamaindex"

Reply.register_types(ContentBlock)  # so that blocks which another process stored can be read


def to_reply(output: ToolOutput) -> Reply:
    # Text is kept as plain strings, which store faster than models.
    blocks = [block.text if type(block) is TextBlock else block for block in output.blocks]
    raw = output.raw_output
    return Reply(
        value=raw,
        extra={_EXTRA: None if type(raw) is str and blocks == [raw] else blocks},
        shown=blocks[0] if len(blocks) == 1 else blocks,
        native=output,
        # A function that returns its own `ToolOutput` has it turned into text, and the flag lost.
        failed=output.is_error or (isinstance(raw, ToolOutput) and raw.is_error),
    )


def parts_of(outcome: Outcome[Any]) -> list[Part]:
    return [
        block if isinstance(block, str) else to_part(block)
        for block in (outcome.extra or {}).get(_EXTRA) or ()
    ]


def to_part(block: Any) -> Part:
    if isinstance(block, TextBlock):
        return block.text
    if not isinstance(block, ImageBlock):
        return Attachment("reasoning" if isinstance(block, ThinkingBlock) else "other", native=block)
    if block.image is None and block.path is not None:
        return Attachment("image", block.path.absolute().as_uri(), block, is_file=True)
    if block.image is None:
        return Attachment("image", str(block.url) if block.url else None, block)
    data = (
        block.image
        if isinstance(block.image, bytes)
        else b64encode(block.serialize_image(block.image) or b"")
    )
    return Attachment("image", f"data:{block.image_mimetype};base64,{data.decode()}", block)


def to_block(part: Part) -> Any:
    if isinstance(part, str):
        return TextBlock(text=part)
    if part.native is not None and to_part(part.native) == part:
        return part.native
    kind, _, data = (part.url or "").removeprefix("data:").partition(";base64,")
    return ImageBlock(image=data.encode(), image_mimetype=kind, detail=getattr(part.native, "detail", None))


def to_output(outcome: Outcome[Any], name: str, raw_input: dict[str, Any]) -> ToolOutput:
    shown, error = render(outcome), outcome.error
    if error is not None:
        if shown.notice is None:
            raise error
        # As the agent would report it. Raising would leave no place for the notice.
        output = ToolOutput(name, str(error), None, raw_input, str(error), is_error=True, exception=error)
    elif shown.source == "native":
        output = outcome.native
    elif shown.source == "value":
        stored = (outcome.extra or {}).get(_EXTRA)
        blocks = [Rendered.text_of(outcome.value)] if stored is None else stored
        rebuilt = [TextBlock(text=block) if isinstance(block, str) else block for block in blocks]
        output = ToolOutput(
            name, blocks=rebuilt, raw_input=raw_input, raw_output=outcome.value, is_error=shown.is_error
        )
    else:
        output = ToolOutput(name, raw_input=raw_input, is_error=shown.is_error)
    if not shown.changes_content:
        return output
    blocks = output.blocks if shown.parts is None else list(map(to_block, shown.parts))
    if shown.notice is not None:
        blocks = [*blocks, TextBlock(text=f"\n{shown.notice}" if blocks else shown.notice)]
    return output.model_copy(update={"blocks": blocks})


def plain_json(value: Any) -> Any:
    """Converts the dict and list subclasses that ReAct's parser makes to plain ones."""
    if not type(value).__module__.startswith("dirtyjson"):
        return value
    if isinstance(value, dict):
        return {key: plain_json(each) for key, each in value.items()}
    return list(map(plain_json, value)) if isinstance(value, list) else value
