"""Checks that a compiler accepts the preserving variants of every example that it accepts, and that they differ.

JavaScript goes to Node, Python to this interpreter, and C++ to `g++ -fsyntax-only` after the usual headers, which
POJ-104 leaves out. It prints one JSON object, and fails if a variant was refused.
"""

import argparse
import itertools
import json
import random
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

from augmenting import augment
from product import COGNATE

NODE = """
const vm = require('node:vm');
const compiles = (text) => { try { return Boolean(new vm.Script(text)); } catch { return false; } };
const valid = (code) => [`(${code}\\n)`, code, `({${code}\\n})`, `(class {${code}\\n})`].some(compiles);
console.log(JSON.stringify(JSON.parse(require('node:fs').readFileSync(0, 'utf8')).map(valid)));
"""
HEADERS = ["algorithm", "cctype", "cmath", "cstdio", "cstdlib", "cstring", "iomanip", "iostream", "string"]


def node_accepts(programs: list[str]) -> list[bool]:
    done = subprocess.run(["node", "-e", NODE], input=json.dumps(programs), capture_output=True, text=True, check=True)
    return list(json.loads(done.stdout))


def python_accepts(programs: list[str]) -> list[bool]:
    def accepts(code: str) -> bool:
        try:
            return bool(compile(code, "variant", "exec", dont_inherit=True))
        except (SyntaxError, ValueError):
            return False

    with warnings.catch_warnings(action="ignore"):
        return [accepts(code) for code in programs]


def gcc_accepts(programs: list[str]) -> list[bool]:
    with tempfile.TemporaryDirectory() as folder:
        header = Path(folder, "usual.h")
        header.write_text("".join(f"#include <{name}>\n" for name in HEADERS) + "using namespace std;\n")
        subprocess.run(["g++", "-w", "-x", "c++-header", header], check=True)
        command = ["g++", "-w", "-fsyntax-only", "-include", str(header), "-x", "c++", "-"]
        return [subprocess.run(command, input=code.encode(), capture_output=True).returncode == 0 for code in programs]


JUDGES: dict[str, Callable[[list[str]], list[bool]]] = {
    "javascript": node_accepts,
    "python": python_accepts,
    "cpp": gcc_accepts,
}


def check(
    language: str, source: Path, variants: int, sample: int = 0, whole_files: bool = False, cognate: Path = COGNATE
) -> dict[str, float]:
    """The variants come from the default transforms. A refused one is shown on standard error."""
    options = ["--preserving", "--variants", str(variants), *(["--whole-files"] if whole_files else [])]
    rows = augment(source, options, cognate).rows
    rows = random.Random(0).sample(rows, sample) if sample else rows
    valid = list(itertools.compress(rows, JUDGES[language]([row[0] for row in rows])))
    made = [(row[0], variant) for row in valid for variant in row[1:]]
    refused = [pair for pair, fine in zip(made, JUDGES[language]([new for _, new in made]), strict=True) if not fine]
    for original, variant in sorted(refused, key=lambda pair: len(pair[0]))[:5]:
        print(original[:3000], "became", variant[:3000], sep="\n", file=sys.stderr)
    pairs = [one == other for row in valid for one, other in itertools.combinations(row, 2)]
    return {
        "examples": len(rows),
        "valid_originals": len(valid),
        "variants": len(made),
        "invalid_variants": len(refused),
        "identical_pairs": round(sum(pairs) / len(pairs), 5),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=JUDGES)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--variants", type=int, default=4)
    parser.add_argument("--sample", type=int, default=0, help="judge only this many examples")
    parser.add_argument("--whole-files", action="store_true")
    args = parser.parse_args()
    report = check(args.language, args.corpus, args.variants, args.sample, args.whole_files)
    print(json.dumps(report))
    sys.exit(report["invalid_variants"] > 0)


if __name__ == "__main__":
    main()
