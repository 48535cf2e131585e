"""The jobs that use a model. A keyword is the command's flag of that name, which is what messages call it."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from cognate._errors import InputError
from cognate._results import Clones, Match
from cognate._rows import as_paths
from cognate._types import Data, Device, Format, PathLike, Paths, Pooling, Precision, Side
from cognate._worker import do_job

PATHS = ("model", "tokenizer", "types", "output", "index", "predictions", "trec_run", "baseline", "sarif", "html")
LISTS_OF_PATHS = ("sources", "exclude", "data", "train")


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _call(job: str, arguments: Mapping[str, Any]) -> Any:
    sent = {name: value for name, value in arguments.items() if value is not None}
    sent.update({name: os.fsencode(sent[name]) for name in PATHS if name in sent})
    sent.update({name: list(map(os.fsencode, _listed(sent[name]))) for name in LISTS_OF_PATHS if name in sent})
    return do_job(job, sent, sent.pop("progress", None))


def export(
    model: PathLike,
    output: PathLike,
    *,
    format: Format = "safetensors",
    precision: Literal["fp32", "fp16", "int8"] = "fp32",
    pool: Pooling | None = None,
    max_length: int | None = None,
    tokenizer: PathLike | None = None,
    encoder: Side = "query",
    types: PathLike | None = None,
    progress: bool | None = None,
) -> Path:
    """Writes a model's encoder and tokenizer for use elsewhere, as `cognate export` does. Gives `output`."""
    _call("export", locals())
    return Path(output)


def evaluate(
    model: PathLike,
    data: Data,
    *,
    task: str | None = None,
    columns: Mapping[str, str | Iterable[str]] | None = None,
    split: str | None = None,
    language: str | None = None,
    train: Data | None = None,
    skip_broken: bool = False,
    predictions: PathLike | None = None,
    trec_run: PathLike | None = None,
    top: int | None = None,
    beam: int | None = None,
    output_length: int | None = None,
    length_penalty: float | None = None,
    from_language: str | None = None,
    to_language: str | None = None,
    adversarial: int | None = None,
    max_length: int | None = None,
    pool: Pooling | None = None,
    device: Device = "auto",
    precision: Precision = "fp32",
    dimensions: int | None = None,
    tokenizer: PathLike | None = None,
    encoder: Side = "query",
    types: PathLike | None = None,
    include_ignored: bool = False,
    include_vendored: bool = False,
    include_minified: bool = False,
    progress: bool | None = None,
) -> dict[str, Any]:
    """Scores a model on a task, and gives the object of `cognate evaluate --json`, with the baselines' scores.

    `data` and `train` take paths, a list of rows, a DataFrame or a `datasets.Dataset`. `columns` maps roles to the
    rows' keys, as in `{"text": "query"}`. `trec_run` is the flag `--run`, `from_language` is `--from`, and
    `to_language` is `--to`.
    """
    arguments = dict(locals())
    arguments["columns"] = [f"{role}={key}" for role, keys in (columns or {}).items() for key in _listed(keys)]
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("data", "train"):
            if arguments[name] is not None:
                arguments[name] = as_paths(arguments[name], Path(scratch), name)
        return dict(_call("evaluate", arguments))


def search(
    model: PathLike,
    sources: Paths,
    *,
    text: str | None = None,
    code: str | None = None,
    top: int = 10,
    exclude: str | Iterable[str] = (),
    min_lines: int = 1,
    index: PathLike | None = None,
    pool: Pooling | None = None,
    device: Device = "auto",
    precision: Precision = "fp32",
    dimensions: int | None = None,
    tokenizer: PathLike | None = None,
    encoder: Side = "query",
    include_ignored: bool = False,
    include_vendored: bool = False,
    include_minified: bool = False,
    progress: bool | None = None,
) -> list[Match]:
    """The functions in `sources` that `text` describes, or that are most like `code`, as from `cognate search`.

    `sources` is a folder or a file, or several. `code` is the code itself, and not its file.
    """
    if (text is None) == (code is None):
        raise InputError("search takes one query; give either text or code")
    return list(_call("search", locals()))


def clones(
    model: PathLike,
    sources: Paths,
    *,
    threshold: float | None = None,
    overlap: float | None = None,
    baseline: PathLike | None = None,
    update_baseline: bool = False,
    sarif: PathLike | None = None,
    html: PathLike | None = None,
    exclude: str | Iterable[str] = (),
    min_lines: int = 1,
    index: PathLike | None = None,
    pool: Pooling | None = None,
    device: Device = "auto",
    precision: Precision = "fp32",
    dimensions: int | None = None,
    tokenizer: PathLike | None = None,
    encoder: Side = "query",
    include_ignored: bool = False,
    include_vendored: bool = False,
    include_minified: bool = False,
    progress: bool | None = None,
) -> Clones:
    """The groups of functions in `sources` that are copies or near-copies, as from `cognate clones`.

    With no `threshold`, one is calibrated on these sources. With a `baseline` that exists, only new groups come back;
    one that does not exist is written.
    """
    found = _call("clones", locals())
    groups = Clones(found["groups"])
    groups.threshold, groups.overlap = found["threshold"], found["overlap"]
    groups.meaning, groups.known = found["meaning"], found["known"]
    return groups
