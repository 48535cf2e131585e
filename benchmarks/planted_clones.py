"""Plants copies in a Python tree, and counts how many each clone finder finds, and its false alarms.

An alarm is a link between two functions that was not planted. A sample of each finder's alarms is judged. Those that
LABELS lacks are written to WORK/unlabelled.jsonl with their code, in an order that hides the finder. Add a line
{"id": ..., "copy": true or false} to LABELS for each, by the QUESTION in this file, and run this again.
"""

import argparse
import hashlib
import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import clone_finders
from clone_finders import Pair, Span
from planting import DISGUISES, list_functions, plant
from product import read_rows, write_rows

QUESTION = """Is one piece of code a copy of the other? Answer true if most of the logic of each is the same statements,
apart from names, literals, layout, order and a few added, removed or changed lines. Answer false if they do different
things, or share only a signature, a docstring, a common idiom or a single trivial statement."""
JSCPD_SETTINGS = [
    "",
    "--min-tokens=25 --min-lines=3",
    "--ignore-identifiers",
    *(f"--similarity={ratio} --kind=ast" for ratio in (0.8, 0.7, 0.6, 0.5)),
]
CPD_SETTINGS = [f"--minimum-tokens={tokens}" for tokens in (100, 50, 25)]
JUDGED = 60  # of each finder's alarms


class Tree:
    def __init__(self, source: Path, work: Path, count: int) -> None:
        self.folder, manifest = work / "tree", work / "planted.json"
        if not manifest.exists():
            for file in source.rglob("*.py"):
                within = file.relative_to(source)
                if not any(part.startswith("test") for part in within.parts):  # jscpd would leave tests out
                    (self.folder / within).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, self.folder / within)
            manifest.write_text(json.dumps(plant(self.folder, count, seed=0)))
        self.planted: dict[str, list[str]] = json.loads(manifest.read_text())
        self.functions: dict[str, list[Span]] = defaultdict(list)
        for function in list_functions(self.folder):
            self.functions[function.file].append(Span(function.file, function.line, function.last_line))

    def function_at(self, span: Span) -> Span | None:
        """The outermost of those that hold the most of it."""

        def shared(function: Span) -> int:
            return min(span.last_line, function.last_line) - max(span.line, function.line) + 1

        holders = [function for function in self.functions[span.file] if shared(function) > 0]
        return max(holders, key=lambda one: (shared(one), one.last_line - one.line), default=None)

    def original_of(self, file: str) -> Span | None:
        original, line = self.planted[file][0].split(":")
        return self.function_at(Span(original, int(line), int(line)))

    def code(self, span: Span) -> str:
        return "\n".join((self.folder / span.file).read_text().split("\n")[span.line - 1 : span.last_line])


def sort_out(tree: Tree, pairs: list[Pair]) -> tuple[set[str], list[Pair]]:
    """The copies that are in one group with their originals, and the other links that join the groups."""
    leaders: dict[Span | None, Span | None] = {}

    def leader(function: Span | None) -> Span | None:
        while function in leaders:
            function = leaders[function]
        return function

    links = []
    for pair in pairs:
        one, other = (leader(tree.function_at(span)) for span in pair)
        if one and other and one != other:
            leaders[one] = other
            links.append(pair)
    found = {file for file in tree.planted if leader(tree.functions[file][0]) == leader(tree.original_of(file))}
    return found, [pair for pair in links if not found & {span.file for span in pair}]


def id_of(pair: Pair) -> str:
    return " ".join(f"{span.file}:{span.line}-{span.last_line}" for span in sorted(pair))


def scrambled(pair: Pair) -> bytes:
    return hashlib.sha256(id_of(pair).encode()).digest()


def list_finders(args: argparse.Namespace, tree: Path) -> dict[str, Callable[[], list[Pair]]]:
    finders: dict[str, Callable[[], list[Pair]]] = {}
    for line in args.cognate:
        model, *flags = line.split()
        finders[f"cognate {line}"] = partial(clone_finders.cognate, tree, model, flags)
    for flags in JSCPD_SETTINGS if args.jscpd else []:
        finders[f"jscpd {flags}"] = partial(clone_finders.jscpd, tree, args.jscpd.resolve(), flags.split())
    for flags in CPD_SETTINGS if args.pmd else []:
        finders[f"cpd {flags}"] = partial(clone_finders.cpd, tree, args.pmd.resolve(), flags.split())
    return finders


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--cognate", action="append", default=[], help="a model and flags, as one argument")
    parser.add_argument("--jscpd", type=Path, help="its program")
    parser.add_argument("--pmd", type=Path, help="a folder with the jars of pmd-cli and pmd-python")
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--count", type=int, default=200)
    args = parser.parse_args()

    tree = Tree(args.source, args.work.resolve(), args.count)
    print(json.dumps({"functions": sum(map(len, tree.functions.values())), "planted": len(tree.planted)}))
    labels = {row["id"]: row["copy"] for row in read_rows(args.labels)} if args.labels else {}
    unlabelled = set()
    for name, find in list_finders(args, tree.folder).items():
        found, alarms = sort_out(tree, find())
        kinds = Counter(tree.planted[file][1] for file in found)
        result = {"finder": name, "found": len(found), **{kind: kinds[kind] for kind in (*DISGUISES, "all")}}
        result["alarms"] = len(alarms)
        sample = sorted(alarms, key=scrambled)[:JUDGED]
        unlabelled |= {(min(pair), max(pair)) for pair in sample if id_of(pair) not in labels}
        if sample and all(id_of(pair) in labels for pair in sample):
            false = sum(not labels[id_of(pair)] for pair in sample)
            result.update(judged=len(sample), false=false, false_alarms=round(false / len(sample) * len(alarms)))
        print(json.dumps(result), flush=True)
    rows = [{"id": id_of(pair), "code": list(map(tree.code, pair))} for pair in sorted(unlabelled, key=scrambled)]
    write_rows(args.work / "unlabelled.jsonl", rows)


if __name__ == "__main__":
    main()
