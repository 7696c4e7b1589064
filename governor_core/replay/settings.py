"""The public settings of replay, `Replay` and `NearMatch`, and how they apply to a message's text."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from governor_core._util import imports, validate
from governor_core._util.validate import Duration
from governor_core.keys.digests import SHARES, Share

if TYPE_CHECKING:
    from governor_core.embedding import Embedder


@dataclass(frozen=True, init=False)
class NearMatch:
    """Lets a first question match a stored one by meaning. A near match can be wrong.

    Args:
        embedder: A function from a list of texts to their vectors, or an embedding model of LangChain,
            LlamaIndex or sentence-transformers. The default is `governor_core.embedding.MiniLM()`.
        threshold: The minimum cosine similarity. The default suits the default embedder.
    """

    embedder: "Embedder"
    threshold: float

    def __init__(self, embedder: object = None, *, threshold: float = 0.9) -> None:
        threshold = validate.fraction("NearMatch(threshold=)", threshold)
        for package in ("numpy", "Stemmer"):
            imports.require(package, "semantic", "NearMatch")
        embedding = imports.load("governor_core.embedding")  # it needs NumPy, which is optional
        checked = embedding.Embedder(
            "NearMatch(embedder=)", embedding.MiniLM() if embedder is None else embedder
        )
        vars(self).update(embedder=checked, threshold=threshold)


@dataclass(frozen=True, init=False)
class Replay:
    """Stores the model's replies, and gives one back when the same request comes again.

    Pass it as `Governor(replay=)`. Tools' results are part of a request, so the model is asked again when
    one of them changes. A step that calls anything but a `Read` is never replayed.

    Args:
        ttl: The seconds for which an answer is replayed. With 0 none is stored, but equal steps that run at
            the same moment still share one model call.
        share: Who may be given an answer: the same `"session"`, the same `"user"`, or `"everyone"`.
        case_sensitive: Whether questions that differ only in case are different.
        fold_whitespace: Whether each run of white space inside a question counts as one space.
        history: Whether earlier turns must match too. With False, an answer that was written with earlier
            turns in view is replayed only to the same user, and only until their next write.
        mask: Takes the text of each system and user message, and returns it without a part that need not
            match, such as the time of day. The model still sees the full text. Mask only what no answer
            depends on: without the date, yesterday's "it arrives tomorrow" would be replayed today.
        near: Also matches a conversation's first question with one that is worded differently.
    """

    ttl: float
    share: Share
    case_sensitive: bool
    fold_whitespace: bool
    history: bool
    mask: Callable[[str], str] | None
    near: NearMatch | None

    def __init__(
        self,
        *,
        ttl: Duration = 3600,
        share: Share = "user",
        case_sensitive: bool = True,
        fold_whitespace: bool = False,
        history: bool = True,
        mask: Callable[[str], str] | None = None,
        near: NearMatch | None = None,
    ) -> None:
        validate.choice("Replay(share=)", share, SHARES)
        validate.instance("Replay(near=)", near, NearMatch, "NearMatch()")
        if mask is not None:
            validate.plain_function("Replay(mask=)", mask, "a message's text")
        vars(self).update(
            ttl=validate.seconds("Replay(ttl=)", ttl),
            share=share,
            case_sensitive=validate.flag("Replay(case_sensitive=)", case_sensitive),
            fold_whitespace=validate.flag("Replay(fold_whitespace=)", fold_whitespace),
            history=validate.flag("Replay(history=)", history),
            mask=mask,
            near=near,
        )


def masked(replay: Replay, text: str) -> str:
    """Applies the user's `mask` function, if any, to a text. Its errors propagate."""
    if replay.mask is None:
        return text
    result = replay.mask(text)
    if not isinstance(result, str):
        raise TypeError(f"Replay(mask=) must return text; it returned a {type(result).__name__}")
    return result


def normalised(replay: Replay, question: str) -> str:
    """Returns a question in canonical form, so that questions that count as the same are equal."""
    text = masked(replay, question)
    text = " ".join(text.split()) if replay.fold_whitespace else text.strip()
    # `casefold` is avoided, because it would make the German words "Masse" and "Maße" equal.
    return unicodedata.normalize("NFC", text if replay.case_sensitive else text.lower())
