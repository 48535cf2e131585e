"""Runs checks, goes on past a failure, and keeps one report up to date."""

import subprocess
import textwrap
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


class Skipped(Exception):
    """With the reason."""


class Failed(Exception):
    """With what was found."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Failed(problem)


@dataclass
class Result:
    name: str
    status: str
    seconds: float
    detail: str


def attempt(name: str, check: Callable[[], str]) -> Result:
    start = time.monotonic()
    try:
        status, detail = "passed", check()
    except Skipped as reason:
        status, detail = "skipped", str(reason)
    except (Failed, subprocess.TimeoutExpired) as problem:
        status, detail = "failed", str(problem)
    except Exception:
        status, detail = "failed", traceback.format_exc()
    return Result(name, status, time.monotonic() - start, detail)


class Report:
    """The file is written again after each check, so a run that is cut short leaves one too."""

    def __init__(self, path: Path, names: list[str]) -> None:
        self.path, self.names = path, names
        self.results: dict[str, Result] = {}
        self.start = time.monotonic()
        self.lock = threading.Lock()
        self.write()

    def run(self, name: str, check: Callable[[], str]) -> None:
        result = attempt(name, check)
        with self.lock:
            self.results[name] = result
            print(
                f"{result.status:8} {name} ({result.seconds:.0f} s)\n{textwrap.indent(result.detail, ' ' * 9)}",
                flush=True,
            )
            self.write()

    def count(self, status: str) -> int:
        return sum(result.status == status for result in self.results.values())

    def totals(self) -> str:
        return ", ".join(f"{self.count(status)} {status}" for status in ("passed", "failed", "skipped"))

    def write(self) -> None:
        results = [self.results.get(name, Result(name, "not reached", 0, "")) for name in self.names]
        lines = ["# Cognate's check", "", f"{self.totals()}, in {time.monotonic() - self.start:.0f} s.", ""]
        lines += ["| Check | Result | Seconds |", "|---|---|---|"]
        lines += [f"| {result.name} | {result.status} | {result.seconds:.0f} |" for result in results]
        for result in results:
            lines += ["", f"## {result.name}: {result.status}", "", textwrap.indent(result.detail, "    ")]
        self.path.write_text("\n".join(lines) + "\n", encoding="utf-8")
