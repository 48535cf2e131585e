"""Tests two of ContraCode's claims on two cores: that contrastive pretraining helps type inference, and that it
withstands adversarial edits better than masked language modelling. Prints a JSON line for each score.

All models have the encoder and the tokenizer size of configs/types.yaml, and both kinds of pretraining take the same
number of examples.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from product import measure, training_command
from results import Bench

PRETRAINING = {
    "data": {"vocab_size": 4000, "max_length": 256, "subword_alpha": 0},
    "model": {"kind": "lstm", "width": 96, "layers": 1, "pooling": "mean", "dropout": 0.1},
    "optimizer": {"lr": 7e-3, "warmup_steps": 20, "clip_norm": 1},
    "train": {"steps": 800, "batch_size": 32, "micro_batch_tokens": 32768},
    "log": {"every": 200},
}


def pretrain(bench: Bench, objective: str) -> dict[str, Any]:
    config, run = (bench.runs / f"{objective}.yaml").absolute(), bench.runs / objective
    config.write_text(json.dumps(PRETRAINING))
    settings = {"objective.kind": objective, "data.train": bench.data[0], **bench.settings}
    if objective != "mlm":
        settings |= {"model.projection": 0, "objective.temperature": 0.05}
    return {"model": str(run), "seconds": round(measure(training_command("pretrain", config, run, settings)).seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs=3, help="FUNCTIONS REWRITES TYPES, as for results.py")
    parser.add_argument("--runs", type=Path, default=Path("runs/claims"))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="over each config")
    bench = Bench(parser.parse_args())
    train, test = bench.split_lines("types", 0.2, bench.data[2:])
    bench.score(bench.train("finetune", "types", [train]), "types", test, "--train", train)
    for objective in ("in_batch", "mlm"):
        start = pretrain(bench, objective)
        bench.score(start, "clones", bench.data[1], "--adversarial", "16")
        settings = {"init": start["model"], "data.vocab_size": "auto"}
        tuned = bench.train("finetune", "types", [train], f"types_after_{objective}", **settings)
        bench.score(tuned, "types", test, "--train", train)


if __name__ == "__main__":
    main()
