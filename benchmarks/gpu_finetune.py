"""The sentence-transformers side of gpu_speed.py, under autocast, with tokenizing left untimed.

It tries the plain loss on whole batches, and the cached loss on batches sorted by length, and keeps the fastest.
"""

import argparse
import functools
import importlib
import inspect
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from product import batched

# By name, since its types take minutes to check.
library = importlib.import_module("sentence_transformers")
losses = importlib.import_module("sentence_transformers.sentence_transformer.losses")
MAX_LENGTH = 256
Features = dict[str, Any]


def tokenize(model: Any, batch: Sequence[list[str]]) -> list[Features]:
    ordered = sorted(batch, key=lambda pair: sum(map(len, pair)))
    views = [model.preprocess(list(texts)) for texts in zip(*ordered, strict=True)]
    return [{key: value.cuda() if torch.is_tensor(value) else value for key, value in view.items()} for view in views]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--precision", choices=["fp16", "bf16"], required=True)
    for name in ("--batch", "--untimed", "--rounds"):
        parser.add_argument(name, type=int, required=True)
    args = parser.parse_args()

    torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for each new shape
    model = library.SentenceTransformer(args.model, device="cuda").train()
    model.max_seq_length = MAX_LENGTH
    adam = torch.optim.AdamW(model.parameters(), lr=2e-5, fused=True)
    scaler = torch.GradScaler(enabled=args.precision == "fp16")
    pairs = [json.loads(row) for row in args.pairs.read_text().splitlines()]
    steps = [tokenize(model, batch) for batch in batched(pairs, args.batch)]
    untimed, timed = steps[: args.untimed], steps[args.untimed :]

    def seconds_for(loss: Any, own: Sequence[list[Features]]) -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for views in own:
            adam.zero_grad()
            # The cached loss encodes again in the backward pass.
            with torch.autocast("cuda", torch.bfloat16 if args.precision == "bf16" else torch.float16):
                scaler.scale(loss([dict(view) for view in views], None)).backward()
            scaler.step(adam)
            scaler.update()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    cached = functools.partial(losses.CachedMultipleNegativesRankingLoss, model)
    ways = {f"cached, {rows} at a time": cached(mini_batch_size=rows) for rows in (args.batch // 4, args.batch // 2)}
    if "mini_batch_num_tokens" in inspect.signature(cached).parameters:
        ways["cached, 32768 tokens at a time"] = cached(mini_batch_num_tokens=32768)
    ways["plain"] = losses.MultipleNegativesRankingLoss(model)
    trials = {}
    for name, loss in ways.items():
        try:
            trials[name] = min(seconds_for(loss, untimed) for _ in range(2))
        except torch.OutOfMemoryError:
            torch.cuda.empty_cache()
    best = min(trials, key=trials.__getitem__)
    timings = [
        (sum(int(view["attention_mask"].sum()) for views in own for view in views), seconds_for(ways[best], own))
        for own in batched(timed, len(timed) // args.rounds)
    ]
    print(json.dumps({"rounds": timings, "loss": best}))


if __name__ == "__main__":
    main()
