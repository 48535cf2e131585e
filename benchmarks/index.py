"""Time and peak memory of `search` and `clones` over the Python files of some folders.

Prints a JSON line for each. Other flags, such as --pool=max, go to the commands.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from product import COGNATE, Finished, measure

QUERY = "def mean(values):\n    return sum(values) / len(values)\n"


def show(work: str, *runs: Finished) -> None:
    seconds = round(statistics.median(run.seconds for run in runs), 2)
    results = len(json.loads(runs[0].output))
    peak = max(run.peak_mib for run in runs)
    slowest = round(max(run.seconds for run in runs), 2)
    line = {"work": work, "seconds": seconds, "slowest": slowest, "peak_rss_mib": peak, "results": results}
    print(json.dumps(line), flush=True)


def change_one_file(tree: Path, draw: random.Random) -> None:
    """Changes each function that returns something, in a file that has at least ten such lines."""
    files = sorted(tree.rglob("*.py"))
    while (text := (file := draw.choice(files)).read_bytes()).count(b" return ") < 10:
        pass
    file.write_bytes(text.replace(b" return ", b" return  "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("folders", type=Path, nargs="+")
    args, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as name:
        scratch, tree = Path(name), Path(name, "tree")
        for folder in args.folders:
            for file in folder.rglob("*.py"):
                (copy := tree / file.relative_to(folder.parent)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
        (scratch / "query.py").write_text(QUERY)
        common = [args.model, tree, "--index", scratch / "indexes", "--json", *flags]
        clones = [COGNATE, "clones", *common, "--baseline", scratch / "known.json", "--sarif", scratch / "out.sarif"]
        show("clones, with no index", measure(clones))
        show("search", *(measure([COGNATE, "search", *common, "--code", scratch / "query.py"]) for _ in range(5)))
        runs, draw = [], random.Random(0)
        for _ in range(7):
            change_one_file(tree, draw)
            runs.append(measure(clones))
        show("clones, after one file has changed", *runs)
        shutil.copytree(tree.rename(scratch / "before"), tree)
        change_one_file(tree, draw)
        show("the same in a fresh checkout", measure(clones))


if __name__ == "__main__":
    main()
