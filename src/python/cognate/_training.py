"""Starts and resumes training runs."""

import contextlib
import itertools
import json
import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cognate._errors import ConfigError, RunError, StopRun
from cognate._progress import LOG
from cognate._results import Run
from cognate._rows import as_paths
from cognate._types import Callback, PathLike, Settings
from cognate._worker import do_job

DATA_KEYS = ("data.train", "data.valid")
COUNTS = ("step", "epoch", "tokens", "memory_bytes")


def _members(config: Settings, section: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in config.items():
        if isinstance(value, Mapping) and f"{section}{name}" not in DATA_KEYS:
            yield from _members(value, f"{section}{name}.")
        else:
            yield f"{section}{name}", value


def _flatten(config: Settings) -> dict[str, Any]:
    if not isinstance(config, Mapping):
        raise TypeError(f"settings must be a dict, not {type(config).__name__}; name a callback, as in on_step=print")
    keys: dict[str, Any] = {}
    for key, value in _members(config):
        if key in keys:
            raise ConfigError(f"{key} is given twice; keep one")
        keys[key] = value
    return keys


def _as_json(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers
        return value.tolist()
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def _to_yaml(key: str, value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=_as_json)
    except TypeError as error:
        raise ConfigError(f"{key}: {error}; give text, a number or a list") from None


def _as_settings(keys: Settings) -> list[bytes]:
    return [os.fsencode(f"{key}={_to_yaml(key, value)}") for key, value in keys.items()]


def _new_folder() -> Path:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise ConfigError("run.dir is missing, and all ranks need the same; give one")
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (folder := Path("runs", f"run-{number}")).mkdir(parents=True)
            break
    return folder


def _stage_rows(keys: dict[str, Any], folder: Path) -> None:
    """Rows are kept in the run's folder, so that it can be resumed."""
    for key in DATA_KEYS:
        if keys.get(key) is not None:
            keys[key] = as_paths(keys[key], folder / "rows", key)


@contextlib.contextmanager
def _tidied(folder: Path, is_new: bool) -> Iterator[None]:
    """If the run does not start, what was made for it is removed."""
    before = set(folder.glob("rows/*.jsonl"))
    try:
        yield
    except BaseException as error:
        config = folder / "config.yaml"
        used = config.read_bytes() if config.is_file() else b""
        for file in set(folder.glob("rows/*.jsonl")) - before:
            if file.name.encode() not in used:
                file.unlink(missing_ok=True)
        for empty in [folder / "rows", *[folder] * is_new]:
            with contextlib.suppress(OSError):
                empty.rmdir()
        if used and isinstance(error, KeyboardInterrupt):
            LOG.warning("the run was interrupted; continue it with cognate.resume(%r)", str(folder))
        raise


def _execute(request: Settings, folder: Path, on_step: Callback | None, progress: bool | None) -> Run:
    stopped = False

    def report(sent: dict[str, Any]) -> bool:
        nonlocal stopped
        metrics = {name: math.nan if value is None else value for name, value in sent.items()}
        try:
            if on_step and not stopped:
                on_step({**metrics, **{name: int(metrics[name]) for name in COUNTS}})
        except StopRun:
            stopped = True
        return not stopped

    result = do_job("train", {**request, "reports_steps": on_step is not None}, progress, report)
    if result["end"] == "cancelled" and not stopped:
        raise RunError(
            f"a signal stopped the run after step {result['steps']}; cognate.resume({str(folder)!r}) goes on"
        )
    return Run(folder, best=folder / "best" if result.pop("has_best") else None, **result)


def _start(
    verb: str, config: Settings | PathLike, settings: Settings | None, on_step: Callback | None, progress: bool | None
) -> Run:
    changes = _flatten(settings or {})
    request: dict[str, Any] = {"verb": verb}
    if isinstance(config, Mapping):
        keys = _flatten(config)
        given = {**keys, **changes}.get("run.dir")
    else:
        keys, request["file"] = {}, os.fsencode(config)
        chosen = {key: value for key, value in changes.items() if key == "run.dir"}
        given = chosen.get("run.dir") or do_job("folder", {**request, "settings": _as_settings(chosen)}, False)
    folder = Path(given or _new_folder()).absolute()
    with _tidied(folder, is_new=not given or not folder.exists()):
        keys = {key: value for key, value in keys.items() if key not in changes}
        _stage_rows(keys, folder)
        _stage_rows(changes, folder)
        request["yaml"] = os.fsencode("".join(f"{json.dumps(key)}: {_to_yaml(key, keys[key])}\n" for key in keys))
        request["settings"] = _as_settings({**changes, "run.dir": folder})
        return _execute(request, folder, on_step, progress)


def pretrain(
    config: Settings | PathLike,
    settings: Settings | None = None,
    *,
    on_step: Callback | None = None,
    progress: bool | None = None,
) -> Run:
    """Trains an encoder, as `cognate pretrain` does.

    Args:
        config: A YAML file, or a dict with the same keys, nested or dotted. `data.train` and `data.valid` take paths,
            a list of rows, a DataFrame or a `datasets.Dataset`. A dict with no `run.dir` gets a new folder in `runs`.
        settings: Keys that override the config's, as with `--set`.
        on_step: Gets each step's metrics as a dict, and the run waits for it. It may raise `StopRun`.
        progress: Whether to show progress. By default it shows on a terminal and in a notebook.

    Raises:
        ConfigError, InputError, RunError: As the command fails.
        KeyboardInterrupt: After Ctrl-C, once the run is saved. An exception in `on_step` also waits for that.
    """
    return _start("pretrain", config, settings, on_step, progress)


def finetune(
    config: Settings | PathLike,
    settings: Settings | None = None,
    *,
    on_step: Callback | None = None,
    progress: bool | None = None,
) -> Run:
    """Trains for a task, as `cognate finetune` does. It takes what `pretrain` takes, and `init` may be a `Run`."""
    return _start("finetune", config, settings, on_step, progress)


def resume(
    run: PathLike, settings: Settings | None = None, *, on_step: Callback | None = None, progress: bool | None = None
) -> Run:
    """Continues a `Run`, or the run in a folder, from its newest checkpoint. The rest is as for `pretrain`."""
    folder, changes = Path(run).absolute(), _flatten(settings or {})
    with _tidied(folder, is_new=not folder.exists()):
        _stage_rows(changes, folder)
        request = {"verb": "resume", "folder": folder, "settings": _as_settings(changes)}
        return _execute(request, folder, on_step, progress)
