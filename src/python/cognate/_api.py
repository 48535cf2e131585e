"""What the package offers, with its arguments checked."""

import functools
import importlib.util
import operator
import os
import sys
import warnings
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cognate._build import LIBRARY, LIBTORCH
from cognate._child import ChildLibrary
from cognate._library import Library

BATCH = 1024  # between two of them, Ctrl-C is noticed
MOST_VARIANTS = 100_000


def _shares_libtorch() -> bool:
    """Whether this Python's torch, or with none its own environment, has the LibTorch that Cognate was linked with."""
    torch = importlib.util.find_spec("torch")
    home = Path(torch.origin).parent if torch and torch.origin else Path(sys.base_prefix)
    return (home / "lib" / Path(LIBTORCH).name).resolve() == Path(LIBTORCH).resolve()


def _open(*model: bytes) -> Library | ChildLibrary:
    if not os.path.exists(LIBTORCH):
        raise RuntimeError(f"{LIBTORCH} is gone, and Cognate was built against it; install Cognate again")
    return (Library if _shares_libtorch() else ChildLibrary)(str(Path(__file__).parent / LIBRARY), model)


_open_once = functools.cache(_open)


def _bytes_of(text: str, what: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    return text.encode(errors="replace")


class Encoder:
    """A trained encoder with its tokenizer. Threads may share one. Bad input is a ValueError."""

    _library: Library | ChildLibrary

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        tokenizer: str | os.PathLike[str] | None = None,
        device: str = "auto",
        precision: str = "fp32",
    ) -> "Encoder":
        """`path` is any MODEL of the command's. `tokenizer` is for one that carries none."""
        if device not in ("auto", "cpu", "cuda"):
            raise ValueError(f"device is {device!r}; use auto, cpu or cuda")
        if precision not in ("fp32", "fp16", "bf16", "int8"):
            raise ValueError(f"precision is {precision!r}; use fp32, fp16, bf16 or int8")
        encoder = cls()
        encoder._library = _open(os.fsencode(path), os.fsencode(tokenizer or ""), device.encode(), precision.encode())
        return encoder

    def embed(self, programs: Iterable[str], pool: str | None = None) -> NDArray[np.float32]:
        """One row for each program, as from `cognate embed`: not normalised, and cut at the model's maximum length."""
        if isinstance(programs, str | bytes):
            raise TypeError("programs must be a list of strings; for one program, pass [code]")
        texts = (_bytes_of(program, "each program") for program in programs)
        parts: list[NDArray[np.float32]] = []
        while (batch := list(islice(texts, BATCH))) or not parts:
            rows, width = self._library.embed(batch, _bytes_of(pool or "", "pool"))
            parts.append(np.frombuffer(rows, np.float32).reshape(-1, width))
        return np.concatenate(parts)


def augment(
    code: str, language: str | None = None, seed: int = 0, *, variants: int = 2, preserving: bool = False
) -> list[str]:
    """Variants of `code`, as from `cognate augment`. With no language, it is guessed.

    `preserving` leaves out the transforms that can change behaviour.
    """
    if not 1 <= variants <= MOST_VARIANTS:
        raise ValueError(f"variants is {variants}; give 1 to {MOST_VARIANTS}")
    texts = _bytes_of(code, "code"), _bytes_of(language or "", "language")
    fault, made = _open_once().augment(*texts, operator.index(seed), operator.index(variants), preserving)
    if fault:
        warnings.warn(f"{fault}; it gets only the transforms on text", stacklevel=2)
    return made
