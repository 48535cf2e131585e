"""Adapts a model to a code base, and scores it on files that no run has seen. Prints one JSON object.

The test files are taken out first, so they choose neither a setting nor a checkpoint. `--library` does the same job in
sentence-transformers instead: the same pairs, model, length, rate and number of examples.
"""

import argparse
import hashlib
import json
import re
import shutil
import sys
from importlib import import_module as load
from pathlib import Path
from typing import Any

from product import COGNATE, ROOT, measure, read_metrics, read_rows, training_command, write_rows

TEST_SHARE = 0.15
CONFIG = load("yaml").safe_load((ROOT / "configs" / "adapt.yaml").read_text())


def split(source: Path, work: Path) -> None:
    """Leaves the folder `train`, its pairs, and the documented pairs of the other files."""
    measure([COGNATE, "mine", source, "--pairs", "docs", "-o", work / "all.jsonl"])

    def is_test(path: Path) -> bool:
        return hashlib.sha256(bytes(path.relative_to(source))).digest()[0] < 256 * TEST_SHARE

    def test_files(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name).is_file() and is_test(Path(folder, name))]

    shutil.copytree(source, work / "train", ignore=test_files)
    measure([COGNATE, "mine", work / "train", "--pairs", ",".join(CONFIG["data"]["pairs"]), "-o", work / "train.jsonl"])
    seen = {row["docstring"].lower() for row in read_rows(work / "train.jsonl")}
    rows = [row for row in read_rows(work / "all.jsonl") if is_test(Path(row["path"]))]
    write_rows(work / "test.jsonl", [row for row in rows if row["docstring"].lower() not in seen])


def evaluate(model: str | Path, data: Path, *flags: str) -> dict[str, Any]:
    command: list[str | Path] = [COGNATE, "evaluate", model, "--task", "search", "--data", data, "--json"]
    scores: dict[str, Any] = json.loads(measure([*command, *flags]).output)
    return scores


def adapt(work: Path, name: str, settings: dict[str, str]) -> dict[str, Any]:
    run = work / name
    finished = measure(training_command("finetune", "adapt.yaml", run, {"data.train": work / "train", **settings}))
    before, after = (
        evaluate(model, work / "test.jsonl") for model in (settings.get("init", CONFIG["init"]), run / "best")
    )
    result = {"seconds": round(finished.seconds), "peak_mib": finished.peak_mib, "steps": read_metrics(run)[-1]["step"]}
    result["its_table"] = re.findall(r"^mrr +(\S+) +(\S+)", finished.output, re.MULTILINE)[0]
    result |= {
        "test_pairs": after["examples"],
        "bm25": after["bm25"]["mrr"],
        "before": before["mrr"],
        "after": after["mrr"],
    }
    if "objective.dimensions" in settings:
        width = str(min(json.loads(settings["objective.dimensions"])))
        result[f"after_at_{width}"] = evaluate(run / "best", work / "test.jsonl", "--dimensions", width)["mrr"]
    return result


def adapt_in_library(work: Path, name: str) -> dict[str, Any]:
    progress = json.loads((sorted((work / name / "checkpoints").iterdir())[-1] / "progress.json").read_text())
    steps, batch_size = progress["step"], round(progress["position"] / progress["step"])
    job = map(str, [work / "train.jsonl", work / "library", steps, batch_size])
    finished = measure([sys.executable, ROOT / "benchmarks" / "adapt_in_library.py", *job])
    after = evaluate(work / "library", work / "test.jsonl")["mrr"]
    return {"seconds": round(finished.seconds), "peak_mib": finished.peak_mib, "after": after}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the code base")
    parser.add_argument("work", type=Path, help="a folder for the split and the runs")
    parser.add_argument("--name", default="run", help="of the run in that folder")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--library", action="store_true", help="after that run, repeat it in sentence-transformers")
    args = parser.parse_args()
    if not (args.work / "test.jsonl").exists():
        args.work.mkdir(parents=True, exist_ok=True)
        split(args.source, args.work)
    settings = dict(setting.split("=", 1) for setting in args.set)
    print(json.dumps(adapt_in_library(args.work, args.name) if args.library else adapt(args.work, args.name, settings)))


if __name__ == "__main__":
    main()
