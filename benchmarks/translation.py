"""Translates between the two languages of toy_programs.py, with no parallel row in training.

No program is in the training data in both languages. One run has back-translation, and one has denoising alone.
"""

import argparse
import json
from pathlib import Path

from product import COGNATE, measure, training_command, write_rows
from toy_programs import alone, parallel, programs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=Path, default=Path("runs/translation"))
    parser.add_argument("--seed", type=int, default=0, help="of the programs")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="over the config")
    args = parser.parse_args()
    args.runs.mkdir(parents=True, exist_ok=True)

    distinct = list({one.python: one for one in programs(20_500, args.seed)}.values())
    train = write_rows(args.runs / "train.jsonl", [alone(one, n % 2 == 0) for n, one in enumerate(distinct[500:])])
    test = write_rows(args.runs / "test.jsonl", [parallel(one, n % 2 == 0) for n, one in enumerate(distinct[:500])])
    given = dict(setting.split("=", 1) for setting in args.set)
    arms = {"back_translation": {}, "denoising_alone": {"task.back_translation": 0, "task.denoising": 1}}
    for name, settings in arms.items():
        run = args.runs / name
        done = measure(training_command("finetune", "translate.yaml", run, {"data.train": train, **given, **settings}))
        scores = json.loads(measure([COGNATE, "evaluate", run, "--data", test, "--json"]).output)
        print(json.dumps({"model": name, "seconds": round(done.seconds), **scores}), flush=True)


if __name__ == "__main__":
    main()
