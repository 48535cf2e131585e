"""Measures how many of the functions that a language's own parser finds in a tree are found by `cognate embed`.

The parsers are this interpreter's `ast`, `go/parser`, TypeScript's compiler (fetched with npm) and libclang. A function
counts only if its file, line and name agree. It prints one JSON object, and fails if under 99% are found.
"""

import argparse
import ast
import json
import re
import shlex
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import clang_functions
from product import COGNATE, ROOT

PARSERS = Path(__file__).parent / "parsers"
TYPESCRIPT = "typescript@5.9.3"
TINY_MODEL = ROOT / "tests" / "formats" / "stored" / "version-1" / "export"
SUFFIXES = {
    "python": {".py"},
    "go": {".go"},
    "typescript": {".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"},
    "cpp": {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"},
}
TARGET = 0.99


@dataclass(frozen=True)
class Function:
    file: str
    lines: range  # on which it may be said to start
    name: str


@dataclass
class Listing:
    functions: list[Function] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)  # files that the parser does not take


def list_python(files: Sequence[Path]) -> Listing:
    listing = Listing()
    for file in files:
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = ast.walk(ast.parse(file.read_bytes()))
        except (SyntaxError, ValueError):
            listing.refused.add(str(file))
            continue
        definitions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
        listing.functions += [Function(str(file), range(one.lineno, one.lineno + 1), one.name) for one in definitions]
    return listing


def list_with(command: Sequence[str | Path], files: Sequence[Path]) -> Listing:
    paths = "".join(f"{file}\n" for file in files)
    output = subprocess.run(command, input=paths, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = [json.loads(line) for line in output.split("\n") if line]
    functions = [Function(row[0], range(row[1], row[1] + 1), row[2]) for row in rows if len(row) > 1]
    return Listing(functions, {row[0] for row in rows if len(row) == 1})


def list_typescript(files: Sequence[Path], work: Path) -> Listing:
    install = [
        "npm",
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--prefer-offline",
        "--prefix",
        str(work),
        TYPESCRIPT,
    ]
    subprocess.run(install, stdout=subprocess.DEVNULL, check=True)
    return list_with(["node", PARSERS / "list_typescript.js", work / "node_modules" / "typescript"], files)


def list_cpp(files: Sequence[Path], flags: Sequence[str]) -> Listing:
    """Clang starts a function at `template`, and after a line of attributes or of macros that stand for nothing."""
    found = clang_functions.list_functions(files, flags)
    return Listing([Function(file, range(first - 1, named + 1), name) for file, first, named, name in found])


def comparable(name: str) -> str:
    """Clang spells the type of a conversion in its own way."""
    is_conversion = re.match(r"operator\s+(?!new\b|delete\b|co_await\b)[\w:]", name)
    return "operator TYPE" if is_conversion else "".join(name.split())


def found_by_cognate(files: Sequence[Path], work: Path, cognate: Path) -> dict[tuple[str, str], list[int]]:
    """The lines for each file and name. It reads copies, so that no rule for folders leaves a file out."""
    (work / "tree").mkdir()
    copies = {str(work / "tree" / f"{number}{file.suffix}"): file for number, file in enumerate(files)}
    for copy, file in copies.items():
        Path(copy).write_bytes(file.read_bytes())
    outputs: list[str | Path] = ["-o", work / "vectors.npy", "--rows", work / "rows.jsonl"]
    subprocess.run(
        [cognate, "embed", TINY_MODEL, work / "tree", "--skip-broken", "--include-minified", *outputs], check=True
    )
    lines = defaultdict(list)
    for row in map(json.loads, (work / "rows.jsonl").read_bytes().splitlines()):
        lines[str(copies[row["file"]]), comparable(row.get("name") or "")].append(row["line"])
    return lines


def take_matches(expected: Iterable[Function], found: dict[tuple[str, str], list[int]]) -> list[Function]:
    """Takes each function's line out of `found`, and returns those that have none."""
    missed = []
    for function in expected:
        lines = found.get((function.file, comparable(function.name)), [])
        if (line := next((one for one in lines if one in function.lines), None)) is None:
            missed.append(function)
        else:
            lines.remove(line)
    return missed


def measure(
    language: str, trees: Sequence[Path], flags: Sequence[str] = (), cognate: Path = COGNATE
) -> dict[str, float]:
    """The first few that were missed are shown on standard error."""
    every = (file for tree in trees for file in tree.resolve().rglob("*"))
    files = sorted(file for file in every if file.suffix in SUFFIXES[language] and file.is_file())
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        listing = {
            "python": lambda: list_python(files),
            "go": lambda: list_with(["go", "run", PARSERS / "list_go.go"], files),
            "typescript": lambda: list_typescript(files, work),
            "cpp": lambda: list_cpp(files, flags),
        }[language]()
        files = [file for file in files if str(file) not in listing.refused]
        if not listing.functions:
            raise SystemExit(f"the parser for {language} finds no function there")
        found = found_by_cognate(files, work, cognate)
    missed = take_matches(listing.functions, found)
    for function in missed[:20]:
        print(f"missed {function.file}:{function.lines[-1]} {function.name}", file=sys.stderr)
    return {
        "files": len(files),
        "files_the_parser_refuses": len(listing.refused),
        "functions": len(listing.functions),
        "missed": len(missed),
        "found": round(1 - len(missed) / len(listing.functions), 5),
        "only_cognate_finds": sum(map(len, found.values())),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=SUFFIXES)
    parser.add_argument("trees", type=Path, nargs="+")
    parser.add_argument("--flags", default="", help="for clang, as in --flags='-Iinclude -DNDEBUG'")
    args = parser.parse_args()
    report = measure(args.language, args.trees, shlex.split(args.flags))
    print(json.dumps(report))
    sys.exit(report["found"] < TARGET)


if __name__ == "__main__":
    main()
