"""Runs the built command for the benchmarks."""

import gzip
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
COGNATE = ROOT / "build" / "bin" / "cognate"
PROGRAMS = {"cpu": COGNATE, "cuda": ROOT / "build-cuda" / "bin" / "cognate"}
if "COGNATE_BIN" in os.environ:
    COGNATE = Path(os.environ["COGNATE_BIN"], "cognate")
    PROGRAMS = dict.fromkeys(PROGRAMS, COGNATE)


@dataclass
class Finished:
    output: str
    seconds: float
    peak_mib: int


def measure(command: list[str | Path]) -> Finished:
    """Runs a command to its end; its log passes through."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"{command[0]} failed with status {process.returncode}")
    return Finished(output, time.perf_counter() - start, round(usage.ru_maxrss / 1024))


def training_command(verb: str, config: str | Path, run: Path, settings: dict[str, Any]) -> list[str | Path]:
    command: list[str | Path] = [PROGRAMS[settings.get("run.device", "cpu")], verb, ROOT / "configs" / config]
    for key, value in {"run.dir": run, "run.device": "cpu", **settings}.items():
        command += ["--set", f"{key}={value}"]
    return command


def batched(items: list[Any], size: int) -> list[list[Any]]:
    """As in itertools from Python 3.12 on."""
    return [items[first : first + size] for first in range(0, len(items), size)]


def read_rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path: Path, rows: list[Any]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_metrics(run: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]
