from collections.abc import Iterable
from os import PathLike
from typing import Literal

import numpy as np
from numpy.typing import NDArray

__all__ = ["Encoder", "augment"]
__version__: str

_Pooling = Literal["mean", "max", "cls", "hidden", "last", "weighted_mean", "sqrt_mean", "projection"]

class Encoder:
    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        tokenizer: str | PathLike[str] | None = None,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        precision: Literal["fp32", "fp16", "bf16", "int8"] = "fp32",
    ) -> Encoder: ...
    def embed(self, programs: Iterable[str], pool: _Pooling | None = None) -> NDArray[np.float32]: ...

def augment(
    code: str, language: str | None = None, seed: int = 0, *, variants: int = 2, preserving: bool = False
) -> list[str]: ...
