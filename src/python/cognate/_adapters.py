"""The methods by which MTEB and LangChain call an encoder. Neither is imported until it is needed.

They are imported by name, or a type checker would read all of PyTorch with this package.
"""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cognate._errors import InputError

Vectors = NDArray[np.float32]


def _unit_rows(vectors: ArrayLike) -> Vectors:
    rows = np.atleast_2d(np.asarray(vectors, np.float32))
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12), np.float32)


class Adapters(ABC):
    """Queries and documents are embedded as `search` does it, with the model's prompts. Vectors have a length of 1."""

    path: str
    width: int
    max_length: int
    fingerprint: str

    @abstractmethod
    def _embed_as(self, role: str, texts: Iterable[str]) -> Vectors: ...

    def embed_documents(self, texts: Iterable[str]) -> list[list[float]]:
        """For LangChain."""
        rows: list[list[float]] = self._embed_as("document", texts).tolist()
        return rows

    def embed_query(self, text: str) -> list[float]:
        """For LangChain."""
        row: list[float] = self._embed_as("query", [text])[0].tolist()
        return row

    async def aembed_documents(self, texts: Iterable[str]) -> list[list[float]]:
        """For LangChain."""
        return await asyncio.to_thread(self.embed_documents, texts)

    async def aembed_query(self, text: str) -> list[float]:
        """For LangChain."""
        return await asyncio.to_thread(self.embed_query, text)

    def as_langchain(self) -> Any:
        """This encoder, which now counts as an instance of LangChain's `Embeddings`, for code that checks that."""
        import_module("langchain_core.embeddings").Embeddings.register(type(self))
        return self

    def encode(
        self,
        inputs: Iterable[str] | Iterable[Mapping[str, Any]],
        *,
        prompt_type: Any = None,
        precision: str | None = None,
        **context: Any,
    ) -> Vectors:
        """For MTEB. `inputs` has texts, or batches with a list under `text`. `context` changes no vector."""
        if precision not in (None, "float32"):
            raise InputError(f"precision is {precision!r}, but an Encoder gives float32; leave it out")
        if isinstance(inputs, str):
            raise TypeError("inputs must be a list of strings; for one text, pass [text]")
        texts = (text for part in inputs for text in ([part] if isinstance(part, str) else part["text"]))
        return self._embed_as(getattr(prompt_type, "value", prompt_type) or "", texts)

    def similarity(self, embeddings1: ArrayLike, embeddings2: ArrayLike) -> Vectors:
        """The cosine of each row of the first with each row of the second. Two single vectors give a number."""
        cosines = _unit_rows(embeddings1) @ _unit_rows(embeddings2).T
        return cosines.squeeze() if np.ndim(embeddings1) == np.ndim(embeddings2) == 1 else cosines

    def similarity_pairwise(self, embeddings1: ArrayLike, embeddings2: ArrayLike) -> Vectors:
        """The cosine of each row of the first with the same row of the second."""
        return np.asarray((_unit_rows(embeddings1) * _unit_rows(embeddings2)).sum(axis=1), np.float32)

    @property
    def mteb_model_meta(self) -> Any:
        """For MTEB, which keeps results by name and revision. The revision is a hash of the model."""
        meta = import_module("mteb.models.model_meta")
        name = "-".join(re.findall(r"[\w.]+", self.path)[-3:])
        return meta.ModelMeta.create_empty(
            {
                "name": f"cognate/{name}",
                "revision": self.fingerprint,
                "embed_dim": self._embed_as("", []).shape[1],
                "max_tokens": self.max_length,
                "similarity_fn_name": meta.ScoringFunction.COSINE,
            }
        )
