"""The memory of LoRA on a model of Qwen3-Embedding-0.6B's shape, with random weights in bf16.

It makes one step of text-to-code search on the CPU within 4 GB, with every function 512 tokens long. Then it prints the
plans for a batch of 256 there and on an 11 GB GPU, and what full fine-tuning needs.
"""

import argparse
import importlib
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from product import COGNATE, ROOT, measure, read_metrics, read_rows, training_command, write_rows

SHAPE = {
    "vocab_size": 151_669,
    "hidden_size": 1024,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "intermediate_size": 3072,
}


def save_model(folder: Path, tokenizer: str) -> None:
    transformers = importlib.import_module("transformers")
    transformers.AutoModel.from_config(transformers.Qwen3Config(**SHAPE), dtype="bfloat16").save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)


def long_rows(path: Path) -> Path:
    rows = [row for row in read_rows(ROOT / "data" / "docstrings.jsonl") if "code" in row and "docstring" in row]
    draw = random.Random(0)
    codes = ["\n".join(row["code"] for row in draw.choices(rows, k=40)) for _ in range(512)]
    return write_rows(path, [{"code": code, "docstring": f"Function {i}: {code[:80]}"} for i, code in enumerate(codes)])


def plan(name: str, run: Path, settings: dict[str, Any]) -> None:
    command = [COGNATE, *training_command("plan", "search_lora.yaml", run, settings)[1:], "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    print(name, json.loads(done.stdout) if done.returncode == 0 else done.stderr.splitlines()[-1], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="on the Hugging Face Hub")
    parser.add_argument("--save", type=Path, help="only write the model to this folder")
    args = parser.parse_args()
    if args.save:
        save_model(args.save, args.tokenizer)
        return
    with tempfile.TemporaryDirectory() as scratch:
        model, run = Path(scratch, "model"), Path(scratch, "run")
        # A child's peak memory would count this process's pages.
        measure([sys.executable, __file__, "--tokenizer", args.tokenizer, "--save", model])
        settings = {"init": model, "data.train": long_rows(Path(scratch, "rows.jsonl")), "data.max_length": 512}
        settings |= {"model.pooling": "last", "train.memory_budget": "4GB", "train.steps": 1, "train.batch_size": 16}
        done = measure(training_command("finetune", "search_lora.yaml", run, settings))
        print(
            {"tokens": read_metrics(run)[-1]["tokens"], "seconds": round(done.seconds), "peak_rss_mib": done.peak_mib}
        )
        settings |= {"train.batch_size": 256}
        plan("CPU, LoRA:", run, settings)
        settings |= {"run.device": "cuda", "train.memory_budget": "11GB"}
        for precision in ("fp16", "fp32"):
            plan(f"GPU, {precision}, LoRA:", run, {**settings, "train.precision": precision})
            plan(f"GPU, {precision}, all weights:", run, {**settings, "train.precision": precision, "lora.rank": 0})


if __name__ == "__main__":
    main()
