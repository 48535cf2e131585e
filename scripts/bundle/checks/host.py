"""The bundle's programs, the host's device, and the inputs that the checks share."""

import functools
import importlib.util
import json
import random
import re
import subprocess
import sysconfig
import tempfile
import threading
from pathlib import Path
from typing import Any

from checks.report import Failed, Skipped, require
from product import COGNATE, ROOT, read_metrics, write_rows

Settings = dict[str, Any]
SECONDS_FOR_A_COMMAND = 150
SAMPLE_PACKAGES = "asyncio", "email", "http", "logging", "multiprocessing", "unittest", "urllib", "xml"


def run(*command: object, statuses: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    words = list(map(str, command))
    done = subprocess.run(
        words, cwd=ROOT, capture_output=True, text=True, errors="replace", timeout=SECONDS_FOR_A_COMMAND
    )
    require(
        done.returncode in statuses, f"{' '.join(words)}\nended with status {done.returncode}:\n{done.stderr[-3000:]}"
    )
    return done


def cognate(*arguments: object) -> subprocess.CompletedProcess[str]:
    return run(COGNATE, *arguments)


def ask_doctor() -> str:
    return run(COGNATE, "doctor", "--json", statuses=(0, 1)).stdout


def as_options(settings: Settings) -> list[str]:
    return [f"--set={key}={json.dumps(value, default=str)}" for key, value in settings.items()]


def need_modules(*names: str) -> None:
    if missing := [name for name in names if importlib.util.find_spec(name) is None]:
        raise Skipped(f"this Python lacks {' and '.join(missing)}")


class Run:
    """A finished run."""

    def __init__(self, path: Path, log: str) -> None:
        self.path, self.log, self.lines = path, log, read_metrics(path)

    def column(self, key: str) -> list[float]:
        return [line[key] for line in self.lines]

    def expect_losses_of(self, other: "Run", tolerance: float) -> str:
        worst = max(abs(ours - theirs) for ours, theirs in zip(self.column("loss"), other.column("loss"), strict=True))
        found = f"{len(self.lines)} losses differ by at most {worst:.1e}; the limit is {tolerance:.0e}"
        require(worst <= tolerance, found)
        return found


class Host:
    def __init__(self, scratch: Path, pairs: Path | None, tokenizer: Path | None, wordpiece: Path | None) -> None:
        self.scratch, self.given_pairs, self.given_tokenizer, self.wordpiece = scratch, pairs, tokenizer, wordpiece
        self.lock = threading.Lock()
        self.warnings: set[str] = set()

    @functools.cached_property
    def doctor(self) -> dict[str, Any]:
        """It is tried twice if it runs out of time, since the first start on a host reads large libraries from disk."""
        try:
            output = ask_doctor()
            facts: dict[str, Any] = json.loads(ask_doctor() if "the time ran out" in output else output)
        except (Failed, ValueError, subprocess.TimeoutExpired) as error:
            check = {"name": "doctor", "status": "failed", "detail": f"doctor did not finish: {error}", "remedy": None}
            facts = {"ok": False, "gpus": [], "checks": [check]}
        return facts

    @property
    def device(self) -> str:
        return "cuda" if self.doctor["gpus"] else "cpu"

    def need_gpu(self) -> dict[str, Any]:
        """The first one's facts."""
        if not self.doctor["gpus"]:
            raise Skipped(f"it needs a GPU, and {self.doctor['checks'][0]['detail']}")
        card: dict[str, Any] = self.doctor["gpus"][0]
        return card

    def has_precision(self, precision: str) -> bool:
        return self.device == "cpu" or precision in self.need_gpu()["precisions"]

    def note_warnings(self, log: str) -> None:
        self.warnings.update(re.findall(r"^\[W[^]]*\] (.*)", log, re.MULTILINE))

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def corpus(self) -> tuple[Path, Path]:
        """Pairs of programs, and a tokenizer. Unless given, they are made from Python's own library."""
        with self.lock:
            if self.given_pairs is None:
                folders = [Path(sysconfig.get_path("stdlib"), name) for name in SAMPLE_PACKAGES]
                rows = cognate("augment", *filter(Path.is_dir, folders), "--preview=0").stdout.splitlines()
                random.Random(0).shuffle(rows)
                self.given_pairs = write_rows(self.scratch / "pairs.jsonl", [json.loads(row)[1:] for row in rows])
            if self.given_tokenizer is None:
                cognate("tokenizer", self.given_pairs, "-o", self.scratch / "tokenizer.model")
                self.given_tokenizer = self.scratch / "tokenizer.model"
            return self.given_pairs, self.given_tokenizer

    def corpus_settings(self) -> Settings:
        return dict(zip(("data.train", "data.tokenizer"), self.corpus(), strict=True))

    def train(self, settings: Settings, config: str | None = None) -> Run:
        """`config` is one of the shipped ones."""
        folder = self.new_folder()
        empty = folder / "empty.yaml"
        empty.write_text("log: {every: 1}\n")
        verb = "finetune" if "task.kind" in settings else "pretrain"
        options = as_options({"run.dir": folder / "run", "run.device": self.device, "log.every": 1} | settings)
        log = cognate(verb, ROOT / "configs" / config if config else empty, *options).stderr
        self.note_warnings(log)
        return Run(folder / "run", log)
