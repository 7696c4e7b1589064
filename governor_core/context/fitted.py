"""The result of fitting an image to the budget, and the note that describes the change to the model."""

import re
from typing import NamedTuple, TypeAlias

Region: TypeAlias = tuple[int, int, int, int]

_NOTE = re.compile(r"\[toolgovernor\] Image (\w{16}) is ")


class BadImage(Exception):
    """Raised when an image cannot be shown to the model. The message says why."""


class Fitted(NamedTuple):
    """An image after scaling or cropping. `url` is None if the original needed no change.

    `whole` is the original's size in pixels, and `shown` is the size that the model is sent.
    """

    url: str | None
    whole: tuple[int, int]
    shown: tuple[int, int]
    region: Region | None = None
    was_animated: bool = False

    def note(self, content_id: str, region_argument: str | None) -> str:
        """Returns the note that tells the model how the image was scaled or cropped.

        The note on an uncropped image has the original's id, so duplicates can be found from the request
        alone.
        """
        size = f"{self.whole[0]} x {self.whole[1]} px"
        left, top, right, bottom = self.region or (0, 0, *self.whole)
        scale = max(self.shown) / max(right - left, bottom - top)
        what = (
            f"The region {list(self.region)} of an image of {size} is"
            if self.region
            else f"Image {content_id} is {size}, and is"
        )
        note = f"[toolgovernor] {what} shown at {scale:.0%} scale ({self.shown[0]} x {self.shown[1]} px)."
        if self.was_animated:
            note += " Only its first frame is shown."
        if region_argument:
            how = f"{region_argument}=[left, top, right, bottom], in the original's pixels"
            return f"{note} For detail, ask for a region: {how}."
        return f"{note} For detail, ask for a region of it, if a tool can give one."


def original_in(note: object) -> str | None:
    """Returns the content id of the original image that a note names, or None if it names none."""
    found = _NOTE.match(note) if isinstance(note, str) else None
    return found[1] if found else None


def region_from(given: object) -> Region | None:
    """Parses the region argument that a model wrote. Raises `BadImage` if it is not four numbers."""
    if given is None or given in ("", [], ()):
        return None
    try:
        edges = re.findall(r"-?[\d.]+", given) if isinstance(given, str) else given
        left, top, right, bottom = (round(float(edge)) for edge in edges)  # type: ignore[attr-defined]
    except (TypeError, ValueError, OverflowError):
        raise BadImage("a region must be four numbers: [left, top, right, bottom]") from None
    return left, top, right, bottom
