"""The peak memory of training a decoder, and of its beam search, with vocabularies of two sizes.

A run holds four numbers for each weight: the weight, Adam's two moments and the optimizer's buffer for its gradient.
"""

import argparse
import itertools
import json
import math
import random
import string
import tempfile
from pathlib import Path

from safetensors import safe_open

from product import measure, training_command, write_rows

MIB = 1 << 20


def write_corpus(folder: Path, size: int) -> dict[str, Path]:
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    spellings = itertools.product(string.ascii_lowercase, repeat=5)
    words = ["".join(letters) for letters in itertools.islice(spellings, size - len(specials))]
    (folder / "vocab.txt").write_text("\n".join(specials + words) + "\n")
    draws = random.Random(0)
    texts = [draws.choices(words, k=150) for _ in range(400)]
    rows = [{"code": " ".join(text[:126]), "docstring": " ".join(text[120:])} for text in texts]
    return {
        "data.tokenizer": folder / "vocab.txt",
        "data.train": write_rows(folder / "train.jsonl", rows[32:]),
        "data.valid": write_rows(folder / "valid.jsonl", rows[:32]),
    }


def weight_mib(checkpoint: Path) -> float:
    count = 0
    for module in ("model", "decoder", "copy_head"):
        with safe_open(checkpoint / f"{module}.safetensors", "numpy") as file:
            count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    return 4 * count / MIB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--width", type=int, default=256)
    args = parser.parse_args()
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "run.yaml").write_text(
                "task: {kind: summaries}\n"
                "data: {max_length: 128}\n"
                f"model: {{kind: transformer, width: {args.width}, layers: 4}}\n"
                "decoder: {copy: true, label_smoothing: 0.1, max_length: 32}\n"
                "train: {steps: 4, batch_size: 32, memory_budget: 4GB}\n"
            )
            run = measure(training_command("finetune", folder / "run.yaml", folder / "run", write_corpus(folder, size)))
            weights = weight_mib(folder / "run" / "best")
        figures = {"peak_mib": run.peak_mib, "weights_mib": weights, "beyond_mib": run.peak_mib - 4 * weights}
        print(json.dumps({"words": size, "seconds": round(run.seconds), **{k: round(v) for k, v in figures.items()}}))


if __name__ == "__main__":
    main()
