"""Trains each task from its config and scores it on other data. Prints a JSON line for each model.

Nothing is held out during training, and the last checkpoint is scored, so no choice is made on the scored data.
"""

import argparse
import csv
import gzip
import json
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from near_copies import without_near_copies
from product import COGNATE, measure, read_rows, training_command, write_rows

MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.data: list[Path] = args.data
        self.runs: Path = args.runs
        self.settings: dict[str, str] = dict(setting.split("=", 1) for setting in args.set)
        self.suffix = "-contrastive" if args.contrastive else ""
        self.runs.mkdir(parents=True, exist_ok=True)

    def train(self, verb: str, config: str, inputs: list[Path], name: str = "", **settings: Any) -> dict[str, Any]:
        run = self.runs / (name or config)
        settings = {"data.train": json.dumps([str(path) for path in inputs]), **settings, **self.settings}
        done = measure(training_command(verb, f"{config}.yaml", run, settings))
        return {"model": str(run), "seconds": round(done.seconds), "peak_rss_mib": done.peak_mib}

    @staticmethod
    def score(facts: dict[str, Any], task: str, data: Path, *options: str | Path) -> None:
        done = measure([COGNATE, "evaluate", facts["model"], "--task", task, "--data", data, "--json", *options])
        print(json.dumps({**facts, **json.loads(done.output)}), flush=True)

    def split_lines(self, name: str, share: float, inputs: list[Path]) -> tuple[Path, Path]:
        """The end of each file is held out. Files are in order of project, so projects stay on one side."""
        train, test = self.runs / f"{name}-train", self.runs / f"{name}-test"
        with train.open("wb") as first, test.open("wb") as second:
            for path in inputs:
                lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
                cut = round(len(lines) * (1 - share))
                first.writelines(lines[:cut])
                second.writelines(lines[cut:])
        return train, test

    def split_links(self) -> tuple[Path, Path]:
        """Every other issue is held out, with its commits."""
        tables = {
            name: list(csv.DictReader((self.data[0] / name).read_text().splitlines(keepends=True)))
            for name in ("issue_file", "commit_file", "link_file")
        }
        folders = self.runs / "trace-train", self.runs / "trace-test"
        for side, folder in enumerate(folders):
            folder.mkdir(exist_ok=True)
            issues = {row["issue_id"] for row in tables["issue_file"][side::2]}
            commits = {row["commit_id"] for row in tables["link_file"] if row["issue_id"] in issues}
            for name, rows in tables.items():
                key, kept = ("commit_id", commits) if name == "commit_file" else ("issue_id", issues)
                with (folder / name).open("w", newline="") as file:
                    writer = csv.DictWriter(file, list(rows[0]))
                    writer.writeheader()
                    writer.writerows(row for row in rows if row[key] in kept)
        return folders


def rewrites(bench: Bench) -> None:
    """FUNCTIONS REWRITES"""
    facts, rows = bench.train("pretrain", "rewrites", bench.data[:1]), read_rows(bench.data[1])
    bench.score({**facts, "rows": "all"}, "clones", bench.data[1])
    half = write_rows(bench.runs / "reported.jsonl", rows[len(rows) // 2 :])  # the first half chose the settings
    bench.score({**facts, "rows": "reported"}, "clones", half)


def score_problems(bench: Bench, facts: dict[str, Any]) -> None:
    """On all problems of the second input, and on every second one. The others chose the configs' settings."""
    rows = read_rows(bench.data[1])
    reported = set(sorted({row["label"] for row in rows})[1::2])
    half = write_rows(bench.runs / "reported.jsonl", [row for row in rows if row["label"] in reported])
    bench.score({**facts, "problems": "all"}, "clones", bench.data[1])
    bench.score({**facts, "problems": "reported"}, "clones", half)


def shuffled_rows(path: Path) -> list[dict[str, Any]]:
    rows = read_rows(path)
    random.Random(0).shuffle(rows)
    return rows


def five_of_each_label(bench: Bench) -> Path:
    classes = defaultdict(list)
    for row in shuffled_rows(bench.data[0]):
        classes[row["label"]].append(row)
    return write_rows(bench.runs / "five-labels.jsonl", [row for rows in classes.values() for row in rows[:5]])


def clones(bench: Bench) -> None:
    """TRAIN VALID"""
    score_problems(bench, bench.train("finetune", "clones", bench.data[:1]))


def unlabelled_clones(bench: Bench) -> None:
    """TRAIN VALID"""
    rows = write_rows(bench.runs / "unlabelled.jsonl", [{"code": row["code"]} for row in shuffled_rows(bench.data[0])])
    score_problems(bench, bench.train("pretrain", "clones_pretraining", [rows]))


def five_labels(bench: Bench) -> None:
    """TRAIN VALID, after `unlabelled_clones`"""
    start = bench.runs / "clones_pretraining"
    score_problems(bench, bench.train("finetune", "clones_pretrained", [five_of_each_label(bench)], init=start))


def five_labels_from_scratch(bench: Bench) -> None:
    """TRAIN VALID"""
    score_problems(bench, bench.train("finetune", "clones", [five_of_each_label(bench)]))


def pretrained_clones(bench: Bench) -> None:
    """TRAIN VALID"""
    unlabelled_clones(bench)
    five_labels(bench)


def search(bench: Bench) -> None:
    """TRAIN... TEST"""
    bench.score({"model": MINILM}, "search", bench.data[-1])
    bench.score(bench.train("finetune", "search", bench.data[:-1]), "search", bench.data[-1])


def trace(bench: Bench) -> None:
    """FOLDER, after `search`"""
    train, test = bench.split_links()
    start = bench.runs / "search"
    bench.score({"model": str(start)}, "trace", test)
    bench.score(bench.train("finetune", "trace", [train], init=start), "trace", test)


def types(bench: Bench) -> None:
    """LINES"""
    train, test = bench.split_lines("types", 0.2, bench.data)
    bench.score(bench.train("finetune", "types", [train]), "types", test, "--train", train)


def held_out_functions(bench: Bench) -> Path:
    return write_rows(
        bench.runs / "unseen.jsonl", without_near_copies(read_rows(bench.data[1]), read_rows(bench.data[0]))
    )


def contrastive_start(bench: Bench, verb: str, config: str, rows: Path) -> dict[str, Any]:
    """The settings that start from a contrastive run on `rows`, if --contrastive asks for one."""
    if not bench.suffix:
        return {}
    facts = bench.train(verb, config, [rows])
    print(json.dumps(facts), flush=True)
    return {"init": facts["model"], "data.vocab_size": "null"}


def deobfuscate(bench: Bench) -> None:
    """TRAIN VALID"""
    start = contrastive_start(bench, "pretrain", "names_pretraining", bench.data[0])
    facts = bench.train("pretrain", "deobfuscate", bench.data[:1], "deobfuscate" + bench.suffix, **start)
    bench.score(facts, "deobfuscate", held_out_functions(bench), "--train", bench.data[0])


def names(bench: Bench) -> None:
    """TRAIN VALID, after `deobfuscate`"""
    start: dict[str, Any] = {"init": bench.runs / ("deobfuscate" + bench.suffix), "data.vocab_size": "null"}
    facts = bench.train("finetune", "names", bench.data[:1], "names" + bench.suffix, **start)
    bench.score(facts, "names", held_out_functions(bench), "--train", bench.data[0])


def names_from_scratch(bench: Bench) -> None:
    """TRAIN VALID"""
    facts = bench.train("finetune", "names", bench.data[:1], "names_from_scratch")
    bench.score(facts, "names", held_out_functions(bench), "--train", bench.data[0])


def summaries(bench: Bench) -> None:
    """DOCSTRINGS..."""
    train, test = bench.split_lines("summaries", 0.1, bench.data)
    write_rows(test, without_near_copies(read_rows(test), read_rows(train)))
    start = contrastive_start(bench, "finetune", "summaries_pretraining", train)
    facts = bench.train("finetune", "summaries", [train], "summaries" + bench.suffix, **start)
    bench.score(facts, "summaries", test, "--train", train)


def main() -> None:
    every: list[Callable[[Bench], None]] = [
        rewrites,
        clones,
        unlabelled_clones,
        five_labels,
        five_labels_from_scratch,
        pretrained_clones,
        search,
        trace,
        types,
        names,
        names_from_scratch,
        summaries,
        deobfuscate,
    ]
    works = {work.__name__: work for work in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=works)
    parser.add_argument(
        "data", type=Path, nargs="+", help="; ".join(f"{name}: {work.__doc__}" for name, work in works.items())
    )
    parser.add_argument("--runs", type=Path, default=Path("runs/results"), help="for the run folders and the splits")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="over each config")
    decoders = ("deobfuscate", "names", "summaries")
    parser.add_argument("--contrastive", action="store_true", help=f"for {', '.join(decoders)}: pretrain first")
    args = parser.parse_args()
    if args.contrastive and args.work not in decoders:
        parser.error(f"--contrastive does not apply to {args.work}")
    works[args.work](Bench(args))


if __name__ == "__main__":
    main()
