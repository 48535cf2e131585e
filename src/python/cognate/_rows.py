"""Turns data in memory into files of JSON Lines, which is what a job reads."""

import hashlib
import itertools
import json
import math
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cognate._errors import InputError


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_row(value: object) -> bool:
    """A dict, or a list of a program's variants."""
    if isinstance(value, Mapping):
        return True
    return isinstance(value, list | tuple) and all(isinstance(part, str) for part in value)


def _is_list_of_paths(value: object) -> bool:
    return (
        isinstance(value, list | tuple) and bool(value) and all(is_path(one) and os.path.exists(one) for one in value)
    )


def list_inputs(data: Any, what: str) -> list[Any]:
    """Each is a path, or holds rows."""
    if isinstance(data, Mapping):
        raise TypeError(
            f"{what} is a {type(data).__name__}; give a list of rows, a DataFrame, or one split of a data set"
        )
    if isinstance(data, Iterator):  # such as `Path.glob` gives
        start = list(itertools.islice(data, 1))
        data = [*start, *data] if start and is_path(start[0]) else itertools.chain(start, data)
    if not isinstance(data, list | tuple):
        return [data]
    if data and _is_list_of_paths(data[0]):
        return [path for paths in data for path in list_inputs(paths, what)]
    if data and _is_row(data[0]):
        return [data]
    if any(isinstance(part, str) and "\n" in part for part in data):
        raise InputError(f"{what} is a list of texts, which are taken for paths; give rows such as {{'code': text}}")
    return list(data)


def _iterate(rows: Any, what: str) -> Any:
    if hasattr(rows, "with_format"):  # a Dataset
        return rows.with_format(None)
    if hasattr(rows, "iter_rows"):  # Polars
        return rows.iter_rows(named=True)
    if hasattr(rows, "to_pylist"):  # Arrow
        return rows.to_pylist()
    if hasattr(rows, "itertuples"):  # pandas
        return rows.astype(object).where(rows.notna(), None).to_dict("records")
    if not isinstance(rows, Iterable):
        raise TypeError(f"{what} is {rows!r}; give a path, a list of rows, a DataFrame or a Dataset")
    return rows


def _as_cell(value: Any) -> Any:
    """What tables hold besides JSON's own types, such as arrays and dates."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _encode(row: Any) -> bytes:
    if not _is_row(row):
        raise TypeError(f"it is a {type(row).__name__}")
    if isinstance(row, Mapping):
        row = {key: value for key, value in row.items() if not (isinstance(value, float) and math.isnan(value))}
    return json.dumps(row, ensure_ascii=False, default=_as_cell).encode(errors="replace") + b"\n"


def write_rows(rows: Any, folder: Path, what: str) -> Path:
    """Line n holds row n, counting from 1. The file is named after its content, so it replaces no other rows."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder} for the rows: {error.strerror}; choose another run.dir") from None
    digest, count = hashlib.sha256(), 0
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        with (staged := Path(scratch, "rows")).open("wb") as file:
            for count, row in enumerate(_iterate(rows, what), 1):
                try:
                    line = _encode(row)
                except TypeError as error:
                    raise InputError(f"row {count} of {what}: {error}; give dicts of text, numbers and lists") from None
                digest.update(line)
                file.write(line)
        if count == 0:
            raise InputError(f"{what} has no rows; give some")
        return staged.replace(folder / f"{what.removeprefix('data.')}-{digest.hexdigest()[:12]}.jsonl")


def as_paths(data: Any, folder: Path, what: str) -> list[str]:
    """Any rows are written into `folder`."""
    return [os.fspath(part if is_path(part) else write_rows(part, folder, what)) for part in list_inputs(data, what)]
