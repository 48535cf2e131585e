"""Runs Cognate, jscpd and PMD's CPD on a tree, and gives what each reports as pairs of line ranges."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from product import COGNATE


@dataclass(frozen=True, order=True)
class Span:
    file: str  # within the tree
    line: int
    last_line: int


Pair = tuple[Span, Span]  # each finder gives its surest first


def run(command: list[str | Path], tree: Path) -> str:
    return subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, text=True, check=True).stdout


def cognate(tree: Path, model: str, flags: list[str]) -> list[Pair]:
    pairs = []
    for group in json.loads(run([COGNATE, "clones", model, ".", "--json", "--groups", *flags], tree)):
        spans = [Span(os.path.normpath(one["file"]), one["line"], one["last_line"]) for one in group["functions"]]
        pairs += [(spans[link["functions"][0]], spans[link["functions"][1]]) for link in group["links"]]
    return pairs


def jscpd(tree: Path, program: Path, flags: list[str]) -> list[Pair]:
    with tempfile.TemporaryDirectory() as output:
        run([program, ".", "--absolute", "--max-lines=100000", "--reporters=json", "--output", output, *flags], tree)
        found = json.loads(Path(output, "jscpd-report.json").read_text())["duplicates"]

    def span(side: dict[str, str]) -> Span:
        return Span(os.path.relpath(side["name"], tree), int(side["start"]), int(side["end"]))

    found.sort(
        key=lambda clone: (
            -clone.get("similarity", 1),
            -clone["tokens"],
            span(clone["firstFile"]),
            span(clone["secondFile"]),
        )
    )
    return [(span(clone["firstFile"]), span(clone["secondFile"])) for clone in found]


def cpd(tree: Path, jars: Path, flags: list[str]) -> list[Pair]:
    command: list[str | Path] = ["java", "-cp", jars / "*", "net.sourceforge.pmd.cli.PmdCli", "cpd", "--dir", tree]
    command += ["--language=python", "--format=xml", "--no-fail-on-violation", "--no-fail-on-error", *flags]
    pairs = []
    for duplication in ElementTree.fromstring(run(command, tree)).iterfind("{*}duplication"):
        sides = [side.attrib for side in duplication.iterfind("{*}file")]
        first, *others = (Span(os.path.relpath(s["path"], tree), int(s["line"]), int(s["endline"])) for s in sides)
        pairs += [(first, other) for other in others]
    return pairs
