"""Cognate's speed on a GPU beside PyTorch's and sentence-transformers', on the same batches.

Each side trains for some untimed steps, and then for three rounds. Cognate's time includes reading and tokenizing, and
the others' does not. Each work prints one JSON object, with the median of the rounds.
"""

import argparse
import collections
import gzip
import importlib
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from product import read_metrics, training_command, write_rows

HERE = Path(__file__).parent
ROUNDS = 3
PROFILED_STEPS = 5
MINILM = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12, "intermediate_size": 1536}
Figures = dict[str, Any]


@dataclass
class Workload:
    """`pairs` holds the batches in order: the untimed ones, and then the rounds', each of `steps`."""

    pairs: Path
    batch: int
    steps: int
    precision: str

    @classmethod
    def draw(cls, corpus: Path, scratch: Path, batch: int, steps: int, precision: str) -> "Workload":
        """At random, so that no batch comes twice and no cache of shapes is flattered."""
        with gzip.open(corpus) if corpus.suffix == ".gz" else corpus.open("rb") as lines:
            rows = [json.loads(line) for line in lines]
        drawn = random.Random(0).choices(rows, k=batch * steps * (1 + ROUNDS))
        return cls(write_rows(scratch / f"batches-of-{batch}.jsonl", drawn), batch, steps, precision)

    def summarise(self, rounds: list[tuple[int, float]]) -> Figures:
        return {
            "tokens": sum(tokens for tokens, _ in rounds),
            "tokens_per_s": round(statistics.median(tokens / seconds for tokens, seconds in rounds)),
            "ms_per_step": [round(1000 * seconds / self.steps, 2) for _, seconds in rounds],
        }

    def cognate(self, config: str | Path, settings: Figures) -> Figures:
        """The profile is of further steps, after the timed ones."""
        timed = self.steps * (1 + ROUNDS)
        common = {"run.device": "cuda", "train.precision": self.precision, "train.batch_size": self.batch}
        common |= {"data.train": self.pairs, "data.shuffle": "false", "data.subword_alpha": 0, "log.every": self.steps}
        common |= {"train.steps": timed + PROFILED_STEPS, "log.profile": timed + 1}
        with tempfile.TemporaryDirectory() as run:
            try:
                output_of(training_command("pretrain", config, Path(run), common | settings))
                outcome = {"profile": top_kernels(Path(run, "profile.json"))}
            except (RuntimeError, OSError) as error:
                if not Path(run, "metrics.jsonl").exists() or len(read_metrics(Path(run))) <= ROUNDS:
                    raise
                outcome = {"no profile": {"error": str(error)}}  # as where a cluster forbids profilers
            lines = read_metrics(Path(run))[: 1 + ROUNDS]
        rounds = [
            (now["tokens"] - then["tokens"], now["seconds"] - then["seconds"])
            for then, now in itertools.pairwise(lines)
        ]
        return self.summarise(rounds) | {"data_wait": round(lines[-1]["data_wait"], 3)} | outcome

    def other(self, script: str, *words: object) -> Figures:
        options = "--precision", self.precision, "--batch", self.batch, "--untimed", self.steps, "--rounds", ROUNDS
        try:
            output = output_of([sys.executable, HERE / script, *map(str, words + options)])
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            return {"error": str(error)}  # the other sides still count
        figures: Figures = json.loads(output.splitlines()[-1])
        return self.summarise(figures.pop("rounds")) | figures


def output_of(command: list[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    if done.returncode != 0:
        raise RuntimeError(f"{command[1]} failed with status {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def top_kernels(trace: Path, count: int = 12) -> Figures:
    """For one step. Kernels that differ only in their template's arguments count as one."""
    times: dict[str, list[float]] = collections.defaultdict(list)
    for event in json.loads(trace.read_text())["traceEvents"]:
        if event.get("cat") in ("kernel", "gpu_memcpy", "gpu_memset"):
            times[family_of(event["name"])].append(event["dur"] / 1000 / PROFILED_STEPS)
    ranked = sorted(times.items(), key=lambda entry: -sum(entry[1]))
    return {
        "kernel_ms": round(sum(map(sum, times.values())), 2),
        "launches": sum(map(len, times.values())) // PROFILED_STEPS,
        "top": [(name, round(sum(own), 2), len(own) // PROFILED_STEPS) for name, own in ranked[:count]],
    }


def family_of(kernel: str) -> str:
    if any(sign in kernel for sign in ("gemm", "nvjet", "splitKreduce")):
        return "matrix products"
    return (
        kernel.removeprefix("void ").replace("(anonymous namespace)::", "").split("<")[0].split("(")[0].split("::")[-1]
    )


def compare(sides: dict[str, Figures]) -> Figures:
    ours, *others = (name for name in sides if "error" not in sides[name])
    for name in others:
        if sides[name]["tokens"] != sides[ours]["tokens"]:
            sides[name]["error"] = "it trained on another number of tokens, so its ratio is void"
    ratios = {name: round(sides[ours]["tokens_per_s"] / sides[name]["tokens_per_s"], 2) for name in others}
    return sides | {"ratios": ratios}


def moco(corpus: Path, tokenizer: Path, scratch: Path, precision: str) -> Figures:
    """The paper's recipe. The packed side needs flash attention, which came with bf16."""
    work = Workload.draw(corpus, scratch, batch=96, steps=40, precision=precision)
    sides = {"cognate": work.cognate("contracode_transformer.yaml", {"data.tokenizer": tokenizer})}
    for layout in ("padded", "packed") if precision == "bf16" else ("padded",):
        sides[f"pytorch_{layout}"] = work.other("gpu_moco.py", layout, work.pairs, tokenizer)
    return compare(sides)


def write_minilm(folder: Path, pairs: Path, vocabulary: Path | None) -> Path:
    """Its shape, with random weights. With no vocabulary, one of the same size at most is learnt from the pairs."""
    transformers, tokenizers = map(importlib.import_module, ("transformers", "tokenizers"))
    transformers.logging.disable_progress_bar()
    config = transformers.BertConfig(**MINILM)
    pieces = tokenizers.BertWordPieceTokenizer(vocabulary and str(vocabulary))
    if vocabulary is None:
        texts = {text for row in pairs.read_text().splitlines() for text in json.loads(row)}
        pieces.train_from_iterator(sorted(texts), config.vocab_size, show_progress=False)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizerFast(vocab=pieces.get_vocab()).save_pretrained(folder)
    return folder


def finetune(corpus: Path, vocabulary: Path | None, scratch: Path, precision: str) -> Figures:
    """MiniLM on batches of 256 pairs, cut at 256 tokens, with the rest of the batch as negatives."""
    work = Workload.draw(corpus, scratch, batch=256, steps=12, precision=precision)
    model = write_minilm(scratch / "minilm", work.pairs, vocabulary)
    config = scratch / "finetune.yaml"
    config.write_text("objective: {kind: in_batch}\noptimizer: {kind: adamw}\nmodel: {pooling: mean}\n")
    ours = work.cognate(config, {"init": model, "data.max_length": 256})
    return compare({"cognate": ours, "sentence_transformers": work.other("gpu_finetune.py", model, work.pairs)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="JSON Lines with a list of two variants in each row")
    parser.add_argument("tokenizer", type=Path, help="a SentencePiece model")
    parser.add_argument("--wordpiece", type=Path, help="MiniLM's vocab.txt")
    parser.add_argument("--work", nargs="+", choices=["moco", "finetune"], default=["moco", "finetune"])
    parser.add_argument("--precision", choices=["fp16", "bf16"], default="bf16")
    args = parser.parse_args()
    for name in args.work:
        with tempfile.TemporaryDirectory() as scratch:
            work, pieces = (moco, args.tokenizer) if name == "moco" else (finetune, args.wordpiece)
            print(json.dumps({"work": name, **work(args.pairs, pieces, Path(scratch), args.precision)}), flush=True)


if __name__ == "__main__":
    main()
