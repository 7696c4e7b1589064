"""The public settings of tool selection."""

from collections.abc import Iterable
from dataclasses import dataclass

from governor_core._util import imports, validate
from governor_core.selection.catalogue import Catalogue


@dataclass(frozen=True, init=False)
class Selection:
    """Offers a model only the tools that fit what the user asked. It needs the extra `search`.

    Args:
        k: The most tools that one message, or one search by the model, adds to those offered.
        pinned: Tools that are always offered. They do not count towards `k`.
        embedder: Makes the search hybrid. It takes the same values as the embedder of `NearMatch`.
        catalogue: Your own catalogue, such as one with a history, to replace that of the agent's tools.
            A tool that it lacks is always offered.
        learn: Whether a tool's success adds the question that it was offered for to its history.
        fixed: Whether to pick once for each conversation, and let the model search for the other tools.
            By default that is done under `PromptCache`, and for Claude with thinking.
    """

    k: int
    pinned: tuple[str, ...]
    embedder: object
    catalogue: Catalogue | None
    learn: bool
    fixed: bool | None

    def __init__(
        self,
        k: int = 5,
        *,
        pinned: str | Iterable[str] = (),
        embedder: object = None,
        catalogue: Catalogue | None = None,
        learn: bool = True,
        fixed: bool | None = None,
    ) -> None:
        for package in ("bm25s", "Stemmer"):
            imports.require(package, "search", "Selection")
        validate.instance("Selection(catalogue=)", catalogue, Catalogue, "Catalogue(tools)")
        if embedder is not None:
            imports.load("governor_core.embedding").Embedder("Selection(embedder=)", embedder)
            if catalogue is not None:
                raise ValueError("give the embedder to the catalogue, and not to Selection as well")
        vars(self).update(
            k=validate.count("Selection(k=)", k),
            pinned=validate.texts("Selection(pinned=)", pinned),
            embedder=embedder,
            catalogue=catalogue,
            learn=validate.flag("Selection(learn=)", learn),
            fixed=None if fixed is None else validate.flag("Selection(fixed=)", fixed),
        )

    def __deepcopy__(self, memo: object) -> "Selection":
        return self


def selection_from(given: Selection | int | None) -> Selection | None:
    """Validates an adapter's `select=` option, and converts a number `k` to `Selection(k)`."""
    if given is None or isinstance(given, Selection):
        return given
    if isinstance(given, bool) or not isinstance(given, int):
        raise TypeError(f"select must be a Selection, or a number of tools such as 5; got {given!r}")
    return Selection(given)
