"""How long a checkpoint of the paper's Transformer holds training up, and how long it takes to write.

It times the lines of the log. A step's line comes just before its checkpoint is begun, and the log's own seconds leave
out the time between steps. Runs with a checkpoint at every step and with none go in turn.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from product import read_metrics, training_command

STEPS = 6


def time_run(args: argparse.Namespace, every: int) -> dict[str, float]:
    settings = {"data.train": args.pairs, "data.tokenizer": args.tokenizer, "train.batch_size": args.batch}
    settings |= {"train.steps": STEPS, "checkpoint.every": every, "log.every": 1}
    with tempfile.TemporaryDirectory(dir=args.folder) as run:
        command = training_command("pretrain", "contracode_transformer.yaml", Path(run), settings)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr is not None
            lines = [(time.perf_counter(), line) for line in process.stderr]
        if process.returncode != 0:
            raise SystemExit("".join(line for _, line in lines))
        busy = [line["seconds"] for line in read_metrics(Path(run))]
    steps, saves = ([when for when, line in lines if line.startswith(word)] for word in ("step ", "saved "))
    idle = [when - seconds for when, seconds in zip(steps, busy, strict=True)]
    return {
        "between_steps_s": statistics.median(now - then for then, now in itertools.pairwise(idle)),
        "step_s": (busy[-1] - busy[0]) / (STEPS - 1),
        "write_s": saves[-1] - steps[-1],  # the last one has the cores to itself
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("tokenizer")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="on the disk to write to")
    args = parser.parse_args()
    rounds = [(time_run(args, 1), time_run(args, STEPS)) for _ in range(args.rounds)]
    for name, runs in zip(("at every step", "only at the end"), zip(*rounds, strict=True), strict=True):
        print(json.dumps({"checkpoints": name} | {k: round(statistics.median(r[k] for r in runs), 3) for k in runs[0]}))


if __name__ == "__main__":
    main()
