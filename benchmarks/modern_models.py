"""Holds released models with rotary positions to transformers, and their fine-tuned exports to their libraries.

    python benchmarks/modern_models.py FUNCTIONS.jsonl.gz OWNER/NAME...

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
from product import COGNATE, ROOT, read_rows, training_command
from released_models import PROBE_LENGTH, Vectors, as_corpus, compare, onnx_vectors, run

# By name, since these have no types, or types that take minutes to check.
hub, sentence_transformers, torch, transformers = map(
    importlib.import_module, ["huggingface_hub", "sentence_transformers", "torch", "transformers"]
)
TUNED_LENGTH = 256


def load(model: str | Path) -> Any:
    return sentence_transformers.SentenceTransformer(str(model), device="cpu", model_kwargs={"dtype": torch.float32})


def embed(model: str | Path, texts: list[str], scratch: Path) -> Vectors:
    run(COGNATE, "embed", model, as_corpus(texts, scratch), "-o", scratch / "ours.npy")
    vectors: Vectors = np.load(scratch / "ours.npy")
    return vectors


def check_ids(name: str, texts: list[str], scratch: Path) -> None:
    ids = transformers.AutoTokenizer.from_pretrained(name)(texts, truncation=True, max_length=PROBE_LENGTH)["input_ids"]
    folder = Path(hub.hf_hub_download(name, "tokenizer.json")).parent
    lines = run(COGNATE.with_name("probe"), "tokens", folder, as_corpus(texts, scratch)).splitlines()
    equal = sum(json.loads(line) == each for line, each in zip(lines, ids, strict=True))
    print(f"  equal ids on {equal} of {len(texts)} functions and awkward texts")


def check_vectors(name: str, texts: list[str], scratch: Path) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    pooling = json.loads(run(COGNATE, "inspect", f"hf:{name}", "--json"))["pooling"]
    with torch.no_grad():
        states = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].numpy() for text in texts]
    expected = np.stack([{"cls": each[0], "last": each[-1], "mean": each.mean(0)}[pooling] for each in states])
    error = (np.abs(embed(f"hf:{name}", texts, scratch) - expected).max(1) / np.abs(expected).max(1)).max()
    print(f"  {pooling} of {len(texts)} texts of up to {max(map(len, states))} tokens: within {error:.1e} of its scale")


def check_exports(name: str, texts: list[str], scratch: Path) -> None:
    tuned = scratch / "run"
    settings = {
        "init": f"hf:{name}",
        "data.train": ROOT / "data" / "docstrings.jsonl",
        "data.max_length": TUNED_LENGTH,
        "lora.rank": 16,
    }
    settings |= {"train.steps": 2, "train.batch_size": 4, "optimizer.lr": 3e-3, "optimizer.warmup_steps": 0}
    run(*training_command("finetune", "search_lora.yaml", tuned, settings))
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
    parser.add_argument("corpus", type=Path, help="JSON Lines with `code`")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--functions", type=int, default=1000, help="how many to compare ids on")
    parser.add_argument("--vectors", type=int, default=1000, help="how many to compare vectors on")
    arguments = parser.parse_args()
    functions = [row["code"] for row in read_rows(arguments.corpus)[: arguments.functions]]
    awkward, long = awkward_texts(random.Random(0), len(functions)), "\n\n".join(functions)[:6000]
    uncut = [code for code in functions if len(code) < 500][:8]  # llama.cpp truncates nothing
    for name in arguments.models:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            check_ids(name, functions + awkward, Path(scratch))
            check_vectors(name, [*functions[: arguments.vectors], *awkward[: arguments.vectors], long], Path(scratch))
            check_exports(name, uncut, Path(scratch))


if __name__ == "__main__":
    main()
