"""The types of arguments."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
# Paths; or rows, as dicts, a DataFrame or a `datasets.Dataset`; or a list of several of those.
Data: TypeAlias = PathLike | Iterable[Any]
Settings: TypeAlias = Mapping[str, Any]
Callback: TypeAlias = Callable[[dict[str, Any]], object]

Device: TypeAlias = Literal["auto", "cpu", "cuda"]
Precision: TypeAlias = Literal["fp32", "fp16", "bf16", "int8"]
Pooling: TypeAlias = Literal["mean", "max", "cls", "hidden", "last", "weighted_mean", "sqrt_mean", "projection"]
Side: TypeAlias = Literal["query", "key", "text"]
Format: TypeAlias = Literal["safetensors", "pytorch", "huggingface", "onnx", "gguf", "peft"]
