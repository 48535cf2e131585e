"""Times `cognate predict` and transformers' `generate` on the same weights, inputs, beams and lengths.

The weights are random, and the end marker is made unlikely, so every output has the full length on both sides.
Cognate's time is that of the whole command, with loading and tokenizing. transformers' is that of `generate` alone, at
its best batch size.
"""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import torch

from bart_twin import END, SPECIAL_WORDS, Twin
from product import COGNATE, batched, measure, write_rows

FIRST_LETTER = 0x20000  # each word is one ideograph, which BPE leaves whole


def generate(bart: Any, sources: list[list[int]], batch: int, args: argparse.Namespace) -> tuple[float, list[Any]]:
    start = time.perf_counter()
    settings = {"num_beams": args.beam, "max_new_tokens": args.output + 1, "length_penalty": 1.0, "do_sample": False}
    if args.beam == 1:
        del settings["length_penalty"]
    with torch.inference_mode():
        outputs = [bart.generate(torch.tensor(part), **settings) for part in batched(sources, batch)]
    return time.perf_counter() - start, torch.cat(outputs).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    shape = {
        "width": 512,
        "layers": 6,
        "heads": 8,
        "words": 32000,
        "sources": 64,
        "input": 128,
        "output": 48,
        "beam": 5,
    }
    for name, default in shape.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--batches", type=int, nargs="+", default=[8, 16, 32], help="for transformers")
    args = parser.parse_args()

    words = [chr(FIRST_LETTER + n) for n in range(args.words - len(SPECIAL_WORDS))]
    twin = Twin(words, ["a", "b"], args.width, args.layers, args.heads)
    twin.bart.final_logits_bias[0, : len(SPECIAL_WORDS)] = -30
    draws = random.Random(0)
    pieces = [draws.choices(range(len(SPECIAL_WORDS), args.words), k=args.input - 2) for _ in range(args.sources)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        torch.save(twin.checkpoint(), folder / "model.pth")
        (folder / "codes").write_text("a b 1\n")
        rows = write_rows(folder / "rows.jsonl", [{"code": " ".join(twin.words[n] for n in ids)} for ids in pieces])
        lengths = ["--beam", str(args.beam), "--output-length", str(args.output + 2)]
        ours = measure([COGNATE, "predict", folder / "model.pth", rows, "--device", "cpu", *lengths])

    bart = twin.between("a", "b")
    sources = [[END, *ids, END] for ids in pieces]
    generate(bart, sources[:2], 2, args)
    timed = {batch: generate(bart, sources, batch, args) for batch in args.batches}
    best, outputs = min(timed.values())
    texts = [" ".join(twin.words[n] for n in ids[1:-1]) for ids in outputs]
    written = [json.loads(line)["prediction"].strip() for line in ours.output.splitlines()]
    figures = {
        "cognate_seconds": round(ours.seconds, 2),
        "cognate_peak_mib": ours.peak_mib,
        "transformers_seconds_by_batch": {batch: round(seconds, 2) for batch, (seconds, _) in timed.items()},
        "ratio": round(best / ours.seconds, 2),
        "full_length": sum(len(text.split()) == args.output for text in written),
        "same_outputs": sum(one == other for one, other in zip(texts, written, strict=True)),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
