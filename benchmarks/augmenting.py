"""Runs `cognate augment` for the checks of the transforms."""

import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from product import COGNATE

# All that keep behaviour. Those that would undo or use up each other's work are tried less often.
PRESERVING = (
    "remove_comments=0.5,eliminate_dead_code=0.8,fold_constants=0.8,exchange_loops=0.8,invert_branches=0.8,"
    "swap_operands=0.8,reorder_statements=0.8,insert_dead_code=0.7,compress=0.5,beautify=0.3,reformat=0.4,"
    "borrow_names=0.5,rename_variables=0.5,mangle_identifiers=0.5"
)


@dataclass
class Variants:
    rows: list[list[str]]  # each an original, then its variants
    fired: Counter[str]
    unparsed: int


def augment(source: Path, options: Sequence[str], cognate: Path = COGNATE) -> Variants:
    done = subprocess.run([cognate, "augment", source, "--preview", "0", *options], capture_output=True)
    log = done.stderr.decode()
    if done.returncode != 0:
        raise SystemExit(log)
    fired = Counter({name: int(count) for name, count in re.findall(r"^(\w+) +(\d+) +\d+$", log, re.MULTILINE)})
    unparsed = sum(map(int, re.findall(r"(\d+) of \d+ examples did not parse", log)))
    return Variants([json.loads(line) for line in done.stdout.splitlines()], fired, unparsed)


def make_variants(
    programs: Sequence[str], language: str, count: int, seed: int = 0, cognate: Path = COGNATE
) -> Variants:
    """With all the transforms that keep behaviour."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as rows:
        rows.writelines(json.dumps({"code": code, "language": language}) + "\n" for code in programs)
        rows.flush()
        options = ["--preserving", "--transforms", PRESERVING, "--variants", str(count), "--seed", str(seed)]
        return augment(Path(rows.name), options, cognate)
