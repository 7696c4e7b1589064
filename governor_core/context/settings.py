"""The public settings of the context budget: `ContextBudget`, `ImageTool` and `Cap`."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from governor_core._util import validate
from governor_core._util.validate import Duration
from governor_core.errors import GovernorWarning
from governor_core.policy.effects import Arguments
from governor_core.policy.tool import PAGER

_MIN_IMAGE_BYTES, _MAX_IMAGE_BYTES = 64 * 1024, 4 * 1024 * 1024
_MIN_TEXT_LIMIT = 1000


@dataclass(frozen=True, init=False)
class ImageTool:
    """Describes the arguments of a tool that loads images.

    Args:
        source: The name of the argument that holds the image's path, URL or data URL.
        region: The name of an optional argument that holds `[left, top, right, bottom]`, in the pixels of the
            upright image. The tool returns the whole image, and the governor crops it.
        crops: Whether the tool does the cropping itself.
    """

    source: str
    region: str | None
    crops: bool

    def __init__(self, source: str, *, region: str | None = None, crops: bool = False) -> None:
        vars(self).update(
            source=validate.text("ImageTool's source", source),
            region=None if region is None else validate.text("ImageTool(region=)", region),
            crops=validate.flag("ImageTool(crops=)", crops),
        )


@dataclass(frozen=True, init=False)
class Cap:
    """A limit on the number of calls of a tool. Cached calls count, and failed calls do not.

    Args:
        limit: The most calls that are allowed. Further ones are refused.
        per: Whether calls are counted for each `"turn"`, `"session"` or `"user"`.
        key: An argument's name, or a function of the arguments. Each of its values is counted separately.
        window: The seconds from the first call until a session's or a user's count starts again.
    """

    limit: int
    per: Literal["turn", "session", "user"]
    key: str | Callable[[Arguments], object] | None
    window: float

    def __init__(
        self,
        limit: int,
        *,
        per: Literal["turn", "session", "user"] = "turn",
        key: str | Callable[[Arguments], object] | None = None,
        window: Duration = 86400,
    ) -> None:
        validate.choice("Cap(per=)", per, ("turn", "session", "user"))
        if key is not None and not isinstance(key, str):
            validate.plain_function("Cap(key=)", key, "the arguments, or an argument's name")
        window = validate.seconds("Cap(window=)", window, zero=False)
        vars(self).update(limit=validate.count("Cap's limit", limit), per=per, key=key, window=window)


@dataclass(frozen=True, init=False)
class ContextBudget:
    """Keeps what tools return from filling the model's context. Pass it as `Governor(context=)`.

    Args:
        repeats: Whether a long result or an image that is already in the request is replaced by a short
            note that points to the earlier copy.
        text_limit: The most characters of one result that the model is sent. 0 is unlimited.
        image_bytes: The maximum size of one image as a data URL, from 64 KiB to 4 MiB.
        image_pixels: An image with more pixels than this is an error, and is not decoded.
        image_loads: How often one image may be loaded in a session. 0 is unlimited. The default is 3 for
            each run of an agent inside a governed tool, and unlimited for the main agent.
        image_tools: Maps tool names or globs to an `ImageTool`, or just to the name of the source argument.
            Any other tool's image is identified by its content.
        caps: Maps tool names or globs to a `Cap`. The tools that match one glob share a count.
        compact: The names or globs of tools whose results are shortened without loss. Leave out a tool
            whose exact text matters, such as one that reads a file for an edit.
    """

    repeats: bool
    text_limit: int
    image_bytes: int
    image_pixels: int
    image_loads: int | None
    image_tools: Mapping[str, ImageTool]
    caps: Mapping[str, Cap]
    compact: tuple[str, ...]

    def __init__(
        self,
        *,
        repeats: bool = True,
        text_limit: int = 100_000,
        image_bytes: int = 256 * 1024,
        image_pixels: int = 50_000_000,
        image_loads: int | None = None,
        image_tools: Mapping[str, str | ImageTool] | None = None,
        caps: Mapping[str, Cap] | None = None,
        compact: str | Iterable[str] = (),
    ) -> None:
        if 0 < validate.count("text_limit", text_limit, least=0) < _MIN_TEXT_LIMIT:
            raise ValueError(f"text_limit must be 0, or {_MIN_TEXT_LIMIT} or more; got {text_limit}")
        clamped = min(
            max(validate.count("image_bytes", image_bytes, least=0), _MIN_IMAGE_BYTES), _MAX_IMAGE_BYTES
        )
        if clamped != image_bytes:
            message = f"image_bytes must be from 64 KiB to 4 MiB, so {image_bytes} is taken as {clamped}."
            warnings.warn(message, GovernorWarning, stacklevel=2)
        named = _validate_tool_map("image_tools", image_tools, (ImageTool, str), "{'view_image': 'path'}")
        vars(self).update(
            repeats=validate.flag("repeats", repeats),
            text_limit=text_limit,
            image_bytes=clamped,
            image_pixels=validate.count("image_pixels", image_pixels),
            image_loads=None if image_loads is None else validate.count("image_loads", image_loads, least=0),
            image_tools={
                name: ImageTool(each) if isinstance(each, str) else each for name, each in named.items()
            },
            caps=_validate_tool_map("caps", caps, (Cap,), "{'search': Cap(50)}"),
            compact=validate.texts("compact", compact),
        )


def image_tool(budget: ContextBudget, name: str) -> ImageTool | None:
    """Returns the `ImageTool` for a tool: the one under its exact name, or else the first matching glob's."""
    matching = (tool for glob, tool in budget.image_tools.items() if fnmatchcase(name, glob))
    return budget.image_tools.get(name) or next(matching, None)


def compacts(budget: ContextBudget, name: str) -> bool:
    """Returns whether a tool's results are compacted. Pages are not, as their headings count characters."""
    return name != PAGER and any(name == glob or fnmatchcase(name, glob) for glob in budget.compact)


def _validate_tool_map(
    option: str, given: object, kinds: tuple[type, ...], example: str
) -> dict[str, object]:
    """Validates an option that maps tool names or globs to values of the given types."""
    given = {} if given is None else given
    if not isinstance(given, Mapping) or not all(isinstance(each, kinds) for each in given.values()):
        raise TypeError(f"{option} must be a dict such as {example}; got {given!r}")
    return {validate.text(f"each name in {option}", name): each for name, each in given.items()}
