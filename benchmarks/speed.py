"""Cognate's speed beside the usual tools, on the same work.

The sides run in turn. After the first round only the fastest of the other sides goes on. Each work prints one JSON
object with the medians.
"""

import argparse
import functools
import gzip
import importlib
import itertools
import json
import shlex
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from product import PROGRAMS, measure, read_metrics, training_command, write_rows

HERE = Path(__file__).parent
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MAX_LENGTH = 256
Figures = dict[str, float]
Sides = dict[str, Callable[[], Figures]]


def first_rows(path: Path, count: int) -> list[Any]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line) for line in itertools.islice(itertools.cycle(lines), count)]


def run_python(*words: object) -> Figures:
    """A script that prints its figures as JSON."""
    finished = measure([sys.executable, *map(str, words)])
    return {**json.loads(finished.output), "peak_rss_mib": finished.peak_mib}


def train(args: argparse.Namespace, config: str | Path, settings: dict[str, Any], untimed: int = 1) -> Figures:
    common = {"run.device": args.device, "run.threads": args.threads, "train.precision": "fp32"}
    common |= {"data.shuffle": "false", "log.every": 1}
    with tempfile.TemporaryDirectory() as run:
        finished = measure(training_command("pretrain", config, Path(run), common | settings))
        lines = [{"tokens": 0, "seconds": 0}, *read_metrics(Path(run))][untimed:]
    tokens, seconds = (lines[-1][key] - lines[0][key] for key in ("tokens", "seconds"))
    flops = sum(now["flops_per_second"] * (now["seconds"] - then["seconds"]) for then, now in itertools.pairwise(lines))
    return {
        "tokens": tokens,
        "tokens_per_s": tokens / seconds,
        "gflop_per_s": flops / seconds / 1e9,
        "peak_rss_mib": finished.peak_mib,
    } | ({"gpu_mib": lines[-1]["memory_bytes"] / 2**20} if args.device == "cuda" else {})


def moco(args: argparse.Namespace, encoder: str, steps: int, settings: dict[str, Any], *options: str) -> Sides:
    """Steps of the paper's recipe on the pairs in file order, after one untimed step."""
    steps = args.steps or steps
    common = {"data.train": args.pairs, "data.tokenizer": args.tokenizer, "data.subword_alpha": 0}
    common |= {"train.batch_size": args.batch, "train.steps": steps + 1}

    def ours(ranks: int = 1) -> Figures:
        return train(args, f"contracode_{encoder}.yaml", common | settings | {"run.ranks": ranks})

    if args.ranks:
        return {"ranks": functools.partial(ours, args.ranks), "one_rank": ours}
    words = shlex.split(args.baseline) if args.baseline else [HERE / "baseline.py", args.pairs, args.tokenizer]
    words += ["--encoder", encoder, "--batch", args.batch, "--steps", steps, "--threads", args.threads, *options]
    words += ["--device", args.device] if args.device != "cpu" else []
    return {"cognate": ours, "pytorch": functools.partial(run_python, *words)}


def transformer(args: argparse.Namespace, scratch: Path) -> Sides:
    sides = moco(args, "transformer", 4, {})
    if not args.ranks:
        sides["compiled"] = moco(args, "transformer", 4, {}, "--compile")["pytorch"]
    return sides


def lstm(args: argparse.Namespace, scratch: Path) -> Sides:
    return moco(args, "lstm", 4, {})


def small(args: argparse.Namespace, scratch: Path) -> Sides:
    """Cognate gets only the first function of each pair, and makes both views itself."""
    functions = [{"code": first} for first, _ in first_rows(args.pairs, args.batch * ((args.steps or 30) + 1))]
    settings = {"data.train": write_rows(scratch / "functions.jsonl", functions), "data.language": "javascript"}
    settings |= {"model.width": 128, "model.layers": 2, "model.heads": 2, "model.feed_forward": 512}
    return moco(args, "transformer", 30, settings, "--width", "128", "--layers", "2")


def library(args: argparse.Namespace, work: str, rows: Path, *options: object) -> Callable[[], Figures]:
    options += ("--threads", args.threads, "--device", args.device)
    return functools.partial(run_python, HERE / "libraries.py", work, args.model, rows, *options)


def finetune(args: argparse.Namespace, scratch: Path) -> Sides:
    """Batches of 256 pairs. On a CPU a step is long, so none is left untimed."""
    untimed, timed = (0, 1) if args.device == "cpu" else (1, 10)
    steps = untimed + (args.steps or timed)
    pairs = write_rows(scratch / "pairs.jsonl", first_rows(args.pairs, 256 * steps))
    config = scratch / "finetune.yaml"
    config.write_text(f"init: hf:{args.model}\nobjective: {{kind: in_batch}}\noptimizer: {{kind: adamw}}\n")
    settings = {"data.train": pairs, "data.subword_alpha": 0, "train.batch_size": 256, "train.steps": steps}
    settings |= {"data.max_length": MAX_LENGTH}
    return {
        "cognate": functools.partial(train, args, config, settings, untimed),
        "sentence_transformers": library(args, "finetune", pairs, "--untimed", untimed),
        "sorted_by_length": library(args, "finetune", pairs, "--untimed", untimed, "--sort"),
    }


def embed(args: argparse.Namespace, scratch: Path) -> Sides:
    """Cognate's time is that of the whole command; the others' starts once the model is loaded.

    A GPU gets more functions, so that starting up weighs as little there.
    """
    count = args.count or (5000 if args.device == "cpu" else 200_000)
    rows = first_rows(args.functions or args.pairs, count)
    functions = [{"code": row[0] if isinstance(row, list) else row["code"]} for row in rows]
    corpus = write_rows(scratch / "functions.jsonl", functions)
    cognate = PROGRAMS[args.device]
    model, graph = scratch / "model", args.onnx or scratch / "model.onnx"
    measure([cognate, "export", f"hf:{args.model}", "--max-length", str(MAX_LENGTH), "-o", model])
    if args.model != MINILM and not args.onnx:
        measure([cognate, "export", model, "--format", "onnx", "-o", graph])
    command: list[str | Path] = ["env", f"OMP_NUM_THREADS={args.threads}", cognate, "embed", model, corpus]

    def ours() -> Figures:
        finished = measure([*command, "--device", args.device, "-o", scratch / "vectors.npy"])
        return {"functions_per_s": count / finished.seconds, "peak_rss_mib": finished.peak_mib}

    sides: Sides = {"cognate": ours, "sentence_transformers": library(args, "sentence_transformers", corpus)}
    if f"{args.device.upper()}ExecutionProvider" in importlib.import_module("onnxruntime").get_available_providers():
        return sides | {"onnxruntime": library(args, "onnxruntime", corpus, *(["--graph", graph] * graph.exists()))}
    print("onnxruntime is left out, since it has no CUDA; install onnxruntime-gpu in its place", file=sys.stderr)
    return sides


WORKS = {work.__name__: work for work in (transformer, lstm, small, finetune, embed)}


def speed_of(figures: Figures) -> float:
    return figures.get("functions_per_s") or figures["tokens_per_s"]


def compare(sides: Sides, rounds: int) -> dict[str, Any]:
    runs = {name: [run()] for name, run in sides.items()}
    ours, *others = sides
    theirs = max(others, key=lambda name: speed_of(runs[name][0]))
    for name in [ours, theirs] * (rounds - 1):
        runs[name].append(sides[name]())
    medians = {
        name: {key: round(statistics.median(one[key] for one in own), 1) for key in own[0]}
        for name, own in runs.items()
    }
    ratios = [round(speed_of(one) / speed_of(other), 2) for one, other in zip(runs[ours], runs[theirs], strict=True)]
    return {**medians, "against": theirs, "ratio": statistics.median(ratios), "ratios": ratios}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="JSON Lines with a list of two variants in each row")
    parser.add_argument("tokenizer", help="a SentencePiece model")
    parser.add_argument("--work", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--model", default=MINILM, help="on the Hugging Face Hub, for finetune and embed")
    parser.add_argument("--onnx", type=Path, help="its graph, instead of Xenova's of MiniLM or Cognate's of another")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, help="timed steps, instead of each work's own number")
    parser.add_argument("--batch", type=int, default=16, help="pairs in a MoCo step")
    parser.add_argument("--functions", type=Path, help="JSON Lines with `code` to embed, instead of the pairs")
    parser.add_argument("--count", type=int, help="functions to embed, instead of 5,000 on a CPU and 200,000 on a GPU")
    parser.add_argument(
        "--baseline",
        metavar="'SCRIPT ARGUMENT...'",
        help="a Python script to run in place of baseline.py, with the same options and output",
    )
    parser.add_argument("--skip", nargs="+", default=[], metavar="SIDE", help="baselines to leave out")
    parser.add_argument("--ranks", type=int, help="compare this many ranks, of --threads each, with one")
    args = parser.parse_args()
    if args.ranks and {"finetune", "embed"}.intersection(args.work):
        parser.error("--ranks is for the MoCo works; add --work transformer")

    for work in args.work:
        with tempfile.TemporaryDirectory() as scratch:
            sides = WORKS[work](args, Path(scratch))
            result = compare({name: run for name, run in sides.items() if name not in args.skip}, args.rounds)
        print(json.dumps({"work": work, **result}), flush=True)
        tokens = {side["tokens"] for side in result.values() if isinstance(side, dict) and "tokens" in side}
        if len(tokens) > 1 and work != "small":
            raise SystemExit("the sides trained on different numbers of tokens, so that ratio is void")


if __name__ == "__main__":
    main()
