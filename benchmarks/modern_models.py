"""Holds released models with rotary positions to transformers, and their fine-tuned exports to their libraries.

    python benchmarks/modern_models.py DOCSTRINGS.jsonl.gz OWNER/NAME...

It needs the programs of `scripts/build --tests`, and llama.cpp's `llama-embedding` on PATH.
"""

import argparse
import importlib
import json
import random
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from awkward_text import awkward_texts
from llama_embedding import llama_cpp_vectors
from product import COGNATE, read_rows, training_command
from released_models import PROBE_LENGTH, Vectors, as_corpus, compare, onnx_vectors, run

# By name, since these have no types, or types that take minutes to check.
hub, sentence_transformers, torch = map(importlib.import_module, ["huggingface_hub", "sentence_transformers", "torch"])
TUNED_LENGTH = 256


def load(model: str | Path) -> Any:
    return sentence_transformers.SentenceTransformer(str(model), device="cpu", model_kwargs={"dtype": torch.float32})


def embed(model: str | Path, texts: list[str], scratch: Path) -> Vectors:
    run(COGNATE, "embed", model, as_corpus(texts, scratch), "-o", scratch / "ours.npy")
    vectors: Vectors = np.load(scratch / "ours.npy")
    return vectors


def check_released(name: str, functions: list[str], count: int, scratch: Path) -> None:
    theirs = load(name)
    folder = Path(hub.hf_hub_download(name, "tokenizer.json")).parent
    awkward = awkward_texts(random.Random(0), len(functions))
    texts = functions + awkward
    lines = run(COGNATE.with_name("probe"), "tokens", folder, as_corpus(texts, scratch)).splitlines()
    ids = theirs.tokenizer(texts, truncation=True, max_length=PROBE_LENGTH)["input_ids"]
    equal = sum(json.loads(line) == each for line, each in zip(lines, ids, strict=True))
    print(f"  equal ids on {equal} of {len(texts)} functions and awkward texts")

    texts = [*functions[:count], *awkward[:count], "\n\n".join(functions)[:6000]]
    lengths = [len(each) for each in theirs.tokenizer(texts)["input_ids"]]
    expected = theirs.encode(texts, batch_size=1)
    error = np.abs(embed(f"hf:{name}", texts, scratch) - expected).max(1) / np.abs(expected).max(1)
    print(f"  vectors of {len(texts)} texts of up to {max(lengths)} tokens: within {error.max():.1e} of their scale")


def check_exports(name: str, corpus: Path, texts: list[str], scratch: Path) -> None:
    tuned = scratch / "run"
    settings = {"init": f"hf:{name}", "data.train": corpus, "data.max_length": TUNED_LENGTH, "lora.rank": 16}
    settings |= {"train.steps": 2, "train.batch_size": 4, "optimizer.lr": 3e-4, "optimizer.warmup_steps": 0}
    run(*training_command("finetune", "search.yaml", tuned, settings))
    ours = embed(tuned, texts, scratch)
    compare("before fine-tuning", embed(f"hf:{name}", texts, scratch), ours)
    for kind, file in {"huggingface": "merged", "peft": "adapter", "onnx": "model.onnx", "gguf": "model.gguf"}.items():
        path = scratch / file
        run(COGNATE, "export", tuned, "--format", kind, "-o", path)
        if kind == "onnx":
            compare("onnxruntime", onnx_vectors(path, texts), ours)
        elif kind == "gguf":
            compare("llama.cpp", np.array(llama_cpp_vectors(path, texts, scratch)), ours)
        else:
            compare(f"sentence-transformers, {kind}", load(path).encode(texts, batch_size=1), ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `code` and `docstring`")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--functions", type=int, default=1000, help="how many to compare ids on")
    parser.add_argument("--vectors", type=int, default=1000, help="how many to compare vectors on")
    arguments = parser.parse_args()
    functions = [row["code"] for row in read_rows(arguments.corpus)[: arguments.functions]]
    uncut = [code for code in functions if len(code) < 500][:8]  # llama.cpp truncates nothing
    for name in arguments.models:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            check_released(name, functions, arguments.vectors, Path(scratch))
            check_exports(name, arguments.corpus, uncut, Path(scratch))


if __name__ == "__main__":
    main()
