"""The stock PyTorch side of speed.py: length-sorted micro-batches and fused Adam, with tokenizing left untimed."""

import argparse
import gzip
import itertools
import json
import re
import time
from pathlib import Path

import sentencepiece  # type: ignore[import-untyped]
import torch

from stock_pytorch import StockEncoder, StockMoco

MAX_LENGTH = 1024
SHAPES = {
    "transformer": {"layers": 6, "pooling": "mean"},
    "lstm": {"layers": 2, "pooling": "hidden"},
}
GROUP_TOKENS = {"transformer": 512, "lstm": 256}  # larger groups are slower on a CPU
GPU_GROUP_TOKENS = 16384


def encode(pieces: sentencepiece.SentencePieceProcessor, code: str) -> torch.Tensor:
    if not pieces.is_unknown(pieces.piece_to_id("[EOL]")):
        code = re.sub(r"[ \t]+", " ", code.replace("\n", " [EOL]"))
    return torch.tensor([pieces.bos_id(), *pieces.encode(code)[: MAX_LENGTH - 2], pieces.eos_id()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("tokenizer")
    parser.add_argument("--encoder", choices=SHAPES, required=True)
    for name in ("--batch", "--steps", "--threads"):
        parser.add_argument(name, type=int, required=True)
    parser.add_argument("--width", type=int, default=512)
    parser.add_argument("--layers", type=int)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--compile", action="store_true", help="wrap the layers of both encoders in torch.compile")
    args = parser.parse_args()

    torch.set_flush_denormal(True)  # before any thread starts; denormals slow the LSTM several times on Intel
    torch.set_num_threads(args.threads)
    torch.backends.cudnn.allow_tf32 = False
    pieces = sentencepiece.SentencePieceProcessor(model_file=args.tokenizer)
    with gzip.open(args.pairs) if args.pairs.suffix == ".gz" else args.pairs.open("rb") as rows:
        wanted = itertools.islice(itertools.cycle(rows), args.batch * (args.steps + 1))
        pairs = [[encode(pieces, code) for code in json.loads(row)] for row in wanted]
    shape = {"kind": args.encoder, "width": args.width, "dropout": 0.1, "projection": 128, **SHAPES[args.encoder]}
    shape |= {"layers": args.layers or shape["layers"], "heads": args.width // 64, "feed_forward": 4 * args.width}
    encoder = StockEncoder(shape, len(pieces)).to(args.device)
    group_tokens = GROUP_TOKENS[args.encoder] if args.device == "cpu" else GPU_GROUP_TOKENS
    moco = StockMoco(encoder, slots=107520, momentum=0.999, temperature=0.07, group_tokens=group_tokens)
    if args.compile:
        for model in (encoder, moco.follower):
            model.encoder.compile(dynamic=True)
    adam = torch.optim.Adam(encoder.parameters(), lr=1e-4, betas=(0.9, 0.98), eps=1e-6, fused=True)

    ends = []
    for numbers in torch.arange(len(pairs)).split(args.batch):
        adam.zero_grad()
        moco.backward([pairs[n][0] for n in numbers], [pairs[n][1] for n in numbers], numbers)
        adam.step()
        if args.device == "cuda":
            torch.cuda.synchronize()
        ends.append(time.perf_counter())
    tokens = sum(len(ids) for pair in pairs[args.batch :] for ids in pair)
    print(json.dumps({"tokens": tokens, "tokens_per_s": tokens / (ends[-1] - ends[0])}))


if __name__ == "__main__":
    main()
