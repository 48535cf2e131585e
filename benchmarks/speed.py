"""Training speed beside stock PyTorch, in real tokens of both views per second.

Both sides make MoCo steps of the paper's recipe on the same pairs, in file order, after one untimed step. Cognate also
reads and tokenizes them. The two run in turn; the result is one JSON object with their medians.
"""

import argparse
import json
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from product import measure, pretrain_command, read_metrics


def run_cognate(args: argparse.Namespace, ranks: int = 1) -> dict[str, float]:
    settings = {
        "run.threads": args.threads,
        "run.ranks": ranks,
        "data.train": args.pairs,
        "data.tokenizer": args.tokenizer,
        "data.shuffle": "false",
        "data.subword_alpha": 0,
        "train.batch_size": args.batch,
        "train.steps": args.steps + 1,
        "log.every": 1,
    }
    with tempfile.TemporaryDirectory() as run:
        finished = measure(pretrain_command(f"contracode_{args.encoder}.yaml", Path(run), settings))
        first, *_, last = read_metrics(Path(run))
    tokens = last["tokens"] - first["tokens"]
    speed = tokens / (last["seconds"] - first["seconds"])
    return {"tokens": tokens, "tokens_per_s": speed, "peak_rss_mib": finished.peak_mib}


def run_baseline(args: argparse.Namespace) -> dict[str, float]:
    own = [str(Path(__file__).with_name("baseline.py")), args.pairs, args.tokenizer]
    command = [sys.executable, *(shlex.split(args.baseline) if args.baseline else own)]
    for name in ("encoder", "batch", "steps", "threads"):
        command += [f"--{name}", str(getattr(args, name))]
    finished = measure([*command])
    return {**json.loads(finished.output), "peak_rss_mib": finished.peak_mib}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", help="JSON Lines with two variants in each row")
    parser.add_argument("tokenizer", help="a SentencePiece model")
    parser.add_argument("--encoder", choices=["transformer", "lstm"], default="transformer")
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--steps", type=int, default=4, help="timed steps")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--baseline",
        metavar="'SCRIPT ARGUMENT...'",
        help="a Python script to run in place of baseline.py, with the same options and output",
    )
    parser.add_argument(
        "--ranks", type=int, help="compare this many ranks, of --threads each, with one; no PyTorch runs"
    )
    args = parser.parse_args()

    sides = {"cognate": lambda: run_cognate(args), "pytorch": lambda: run_baseline(args)}
    if args.ranks:
        sides = {"ranks": lambda: run_cognate(args, args.ranks), "one_rank": lambda: run_cognate(args)}
    ours, theirs = sides
    rounds = [{side: run() for side, run in sides.items()} for _ in range(args.rounds)]
    result = {
        side: {
            key: round(statistics.median(one[side][key] for one in rounds))
            for key in ("tokens", "tokens_per_s", "peak_rss_mib")
        }
        for side in sides
    }
    if result[ours]["tokens"] != result[theirs]["tokens"]:
        raise SystemExit(f"the two sides trained on different numbers of tokens, so there is no ratio: {result}")
    ratios = [round(one[ours]["tokens_per_s"] / one[theirs]["tokens_per_s"], 2) for one in rounds]
    print(json.dumps({**result, "ratio": statistics.median(ratios), "ratios": ratios}))


if __name__ == "__main__":
    main()
