"""Embeds programs, and makes variants of them."""

import functools
import operator
import os
import warnings
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cognate._adapters import Adapters
from cognate._errors import InputError
from cognate._types import Device, PathLike, Pooling, Precision, Side
from cognate._worker import LastingWorker

BATCH = 1024
MOST_VARIANTS = 100_000

_augmenter = functools.cache(LastingWorker)


def _check_text(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    return text


class Encoder(Adapters):
    """A trained encoder with its tokenizer. Threads may share one, and MTEB and LangChain take it as it is."""

    _worker: LastingWorker

    @classmethod
    def load(
        cls,
        path: PathLike,
        tokenizer: PathLike | None = None,
        device: Device = "auto",
        precision: Precision = "fp32",
        *,
        dimensions: int | None = None,
        encoder: Side = "query",
    ) -> "Encoder":
        """`path` is any MODEL of the command's, or a `Run`. `tokenizer` is for a model that carries none.

        `dimensions` keeps only the first ones of each vector. `encoder` picks MoCo's `key` or TraceBERT's `text`.
        """
        files = {"model": os.fsencode(path), "tokenizer": os.fsencode(tokenizer or "")}
        loaded = cls()
        loaded._worker = LastingWorker(
            {**files, "device": device, "precision": precision, "dimensions": dimensions, "encoder": encoder}
        )
        facts = loaded._worker.facts
        loaded.path, loaded.fingerprint = os.fsdecode(path), facts["fingerprint"]
        loaded.width, loaded.max_length = facts["width"], facts["max_length"]
        return loaded

    def embed(
        self,
        programs: Iterable[str],
        pool: Pooling | None = None,
        *,
        prompt: str | None = None,
        normalize: bool = False,
    ) -> NDArray[np.float32]:
        """One row for each program, as from `cognate embed`. Each is cut at the model's maximum length.

        `prompt` names one of the model's prompts, such as `query`. `normalize` gives each row a length of 1.
        """
        return self._embed(programs, pool=_check_text(pool or "", "pool"), prompt=prompt, normalize=normalize)

    def _embed_as(self, role: str, texts: Iterable[str]) -> NDArray[np.float32]:
        return self._embed(texts, role=role)

    def _embed(self, programs: Iterable[str], **options: Any) -> NDArray[np.float32]:
        if isinstance(programs, str | bytes):
            raise TypeError("programs must be a list of strings; for one program, pass [code]")
        texts = (_check_text(program, "each program") for program in programs)
        parts: list[NDArray[np.float32]] = []
        while (batch := list(islice(texts, BATCH))) or not parts:
            width, rows = self._worker.call("embed", {"texts": batch, **options})
            parts.append(np.frombuffer(rows, np.float32).reshape(-1, width))
        return np.concatenate(parts)


def augment(
    code: str, language: str | None = None, seed: int = 0, *, variants: int = 2, preserving: bool = False
) -> list[str]:
    """Variants of `code`, as from `cognate augment`. With no language, it is guessed.

    `preserving` leaves out the transforms that can change behaviour.
    """
    if not 1 <= variants <= MOST_VARIANTS:
        raise InputError(f"variants is {variants}; give 1 to {MOST_VARIANTS}")
    arguments = {
        "code": _check_text(code, "code"),
        "language": _check_text(language or "", "language"),
        "seed": operator.index(seed) % 2**64,
        "variants": operator.index(variants),
        "preserving": bool(preserving),
    }
    fault, made = _augmenter().call("augment", arguments)[0]
    if fault:
        warnings.warn(f"{fault}; it gets only the transforms on text", stacklevel=2)
    return list(made)
