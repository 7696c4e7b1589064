"""Turns texts into vectors, for near matches and for selecting tools. It needs NumPy."""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from governor_core._util import imports

__all__ = ["MiniLM"]

Vectors: TypeAlias = NDArray[np.float32]

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_MAX_TOKENS = 256
# The batch embedding methods of LangChain, LlamaIndex and sentence-transformers.
_METHODS = ("embed_documents", "get_text_embedding_batch", "encode")


class MiniLM:
    """all-MiniLM-L6-v2 on ONNX Runtime: a small embedder of English that runs on a CPU.

    Args:
        folder: A folder with `tokenizer.json`, and `model.onnx` or `onnx/model.onnx`. Without one, the model
            (90 MB) is fetched from Hugging Face once, and then read from its cache.
    """

    model_name = "all-MiniLM-L6-v2"

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        for package in ("onnxruntime", "tokenizers"):
            imports.require(package, "semantic", "MiniLM")
        onnxruntime, tokenizers = imports.load("onnxruntime"), imports.load("tokenizers")

        model, tokenizer = _download_model() if folder is None else _find_model(Path(folder).expanduser())
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1  # a pool of threads would not survive a fork
        self._session = onnxruntime.InferenceSession(model, settings, providers=["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
        self._truncation = tokenizers.Truncation(_MAX_TOKENS)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Returns one vector for each text."""
        return np.array([self._embed(text) for text in texts], dtype=np.float32)

    def _embed(self, text: str) -> Any:
        text = text.encode(errors="replace").decode()
        ids = np.array(
            [self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64
        )
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, {name: given[name] for name in self._inputs})[0][0].mean(axis=0)


class Embedder:
    """Wraps a user's embedder, validates its output, and scales each vector to length 1.

    Attributes:
        name: Identifies the embedder, so that stored vectors of different ones are never compared.
    """

    def __init__(self, option: str, given: object) -> None:
        methods = [] if isinstance(given, str | type) else [getattr(given, name, None) for name in _METHODS]
        function = next(filter(callable, methods), given)
        if not callable(function) or isinstance(function, type) or inspect.iscoroutinefunction(function):
            raise TypeError(
                f"{option} must be MiniLM(), an embedding model of LangChain, LlamaIndex or "
                "sentence-transformers, or a plain function from a list of texts to their vectors; "
                f"got {given!r}"
            )
        self._function: Callable[[list[str]], Any] = function
        models = [getattr(given, name, None) for name in ("model_name", "model")]
        kind = getattr(given, "__qualname__", type(given).__qualname__)
        self.name = " ".join([kind, *(model for model in models if isinstance(model, str))])

    def __call__(self, texts: Sequence[str]) -> Vectors:
        vectors = np.asarray(self._function(list(texts)), dtype=np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ValueError(
                f"the embedder must give one vector of finite numbers for each of {len(texts)} texts; "
                f"it gave the shape {vectors.shape}"
            )
        return unit(vectors)


def unit(vectors: Vectors) -> Vectors:
    """Scales each vector to length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


def _download_model() -> tuple[str, str]:
    imports.require("huggingface_hub", "semantic", "MiniLM")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def path_of(name: str) -> str:
        cached = try_to_load_from_cache(_REPOSITORY, name)
        return cached if isinstance(cached, str) else str(hf_hub_download(_REPOSITORY, name))

    try:
        return path_of("onnx/model.onnx"), path_of("tokenizer.json")
    except Exception as error:
        raise OSError(
            f"{_REPOSITORY} could not be fetched from Hugging Face; name its folder, as MiniLM(folder)"
        ) from error


def _find_model(folder: Path) -> tuple[str, str]:
    model = next(filter(Path.is_file, (folder / "model.onnx", folder / "onnx" / "model.onnx")), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise FileNotFoundError(
            f"{str(folder)!r} must hold tokenizer.json, and model.onnx or onnx/model.onnx"
        )
    return str(model), str(folder / "tokenizer.json")
