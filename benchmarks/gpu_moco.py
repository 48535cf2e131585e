"""The PyTorch sides of gpu_speed.py: the paper's MoCo step under torch.compile and autocast, tuned for a GPU.

padded: stock layers on a few length-sorted groups, cut so as to pad least. It tries one to four and keeps the fastest.
packed: the same layers written out around variable-length flash attention, so that nothing is padded.

Tokenizing and batching are left untimed, and the host never waits for the device.
"""

import argparse
import copy
import functools
import itertools
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import sentencepiece  # type: ignore[import-untyped]
import torch
import torch._inductor.config
import torch.fx.experimental._config
from torch import Tensor, nn
from torch.nn import functional

from baseline import MAX_LENGTH, encode
from product import batched
from stock_pytorch import StockEncoder

WIDTH, HEADS, DROPOUT = 512, 8, 0.1
SHAPE = {"kind": "transformer", "width": WIDTH, "layers": 6, "heads": HEADS, "feed_forward": 2048}
SHAPE |= {"dropout": DROPOUT, "pooling": "mean", "projection": 128}
QUEUE, MOMENTUM, TEMPERATURE = 107_520, 0.999, 0.07
LENGTH_STEP = 8  # the attention kernel would otherwise pad its mask

Call = tuple[Tensor | int, ...]  # the arguments of one forward pass
View = tuple[list[Call], Tensor]  # with where each sequence stands among the passes' rows


class Encoder(nn.Module):
    def __init__(self, vocab_size: int) -> None:
        super().__init__()
        self.stock = StockEncoder(SHAPE, vocab_size)
        channels = torch.arange(WIDTH)
        angles = torch.arange(MAX_LENGTH)[:, None] / 10000 ** (channels // 2 * 2 / WIDTH)
        self.signal = nn.Buffer(torch.where(channels % 2 == 0, angles.sin(), angles.cos()))

    def embed(self, ids: Tensor, signal: Tensor) -> Tensor:
        return functional.dropout(self.stock.embedding(ids) * WIDTH**0.5 + signal, DROPOUT)

    def project(self, sums: Tensor, lengths: Tensor) -> Tensor:
        return functional.normalize(self.stock.project_layer(sums / lengths[:, None]).float())


class Padded(Encoder):
    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        padding = torch.arange(ids.size(1), device=ids.device) >= lengths[:, None]
        states = self.stock.encoder(self.embed(ids, self.signal[: ids.size(1)]), src_key_padding_mask=padding)
        return self.project(states.masked_fill(padding[..., None], 0).sum(1), lengths)


class Packed(Encoder):
    def forward(self, ids: Tensor, positions: Tensor, owners: Tensor, starts: Tensor, longest: int) -> Tensor:
        stack = self.stock.encoder
        assert isinstance(stack, nn.TransformerEncoder) and stack.norm is not None
        x = self.embed(ids, self.signal[positions])
        for layer in stack.layers:
            own = layer.self_attn
            q, k, v = functional.linear(x, own.in_proj_weight, own.in_proj_bias).unflatten(1, (3, HEADS, -1)).unbind(1)
            flash = torch.ops.aten._flash_attention_forward
            attended = flash(q, k, v, starts, starts, longest, longest, DROPOUT, False, False)[0]
            x = layer.norm1(x + layer.dropout1(own.out_proj(attended.flatten(1))))
            x = layer.norm2(x + layer.dropout2(layer.linear2(layer.dropout(layer.linear1(x).relu()))))
        return self.project(x.new_zeros(len(starts) - 1, WIDTH).index_add(0, owners, stack.norm(x)), starts.diff())


def cheapest_cuts(lengths: Sequence[int], groups: int) -> tuple[int, ...]:
    """Where each group ends, for falling lengths. None has one row, for which torch.compile would compile again."""

    @functools.cache
    def best(first: int, left: int) -> tuple[int, tuple[int, ...]]:
        options: list[tuple[int, tuple[int, ...]]] = [((len(lengths) - first) * lengths[first], (len(lengths),))]
        for end in range(first + 2, len(lengths) - 1) if left > 1 else []:
            tokens, ends = best(end, left - 1)
            options.append(((end - first) * lengths[first] + tokens, (end, *ends)))
        return min(options)

    return best(0, groups)[1]


def pad(sequences: Sequence[Tensor], groups: int) -> View:
    order = sorted(range(len(sequences)), key=lambda row: -len(sequences[row]))
    room = [len(sequences[row]) + -len(sequences[row]) % LENGTH_STEP for row in order]
    calls: list[Call] = []
    for first, end in itertools.pairwise((0, *cheapest_cuts(room, groups))):
        rows = [sequences[row] for row in order[first:end]]
        ids = functional.pad(nn.utils.rnn.pad_sequence(rows, batch_first=True), (0, room[first] - len(rows[0])))
        calls.append((ids.pin_memory(), torch.tensor([len(row) for row in rows]).pin_memory()))
    return calls, torch.tensor(order).argsort().pin_memory()


def pack(sequences: Sequence[Tensor]) -> View:
    lengths = torch.tensor([len(ids) for ids in sequences])
    positions = torch.cat([torch.arange(len(ids)) for ids in sequences])
    parts = (
        torch.cat(list(sequences)),
        positions,
        torch.repeat_interleave(lengths),
        functional.pad(lengths.cumsum(0), (1, 0)).int(),
    )
    return [(*(part.pin_memory() for part in parts), int(lengths.max()))], torch.arange(len(sequences)).pin_memory()


@torch.compile(dynamic=False)
def info_nce(queries: Tensor, keys: Tensor, queue: Tensor) -> Tensor:
    logits = torch.column_stack([(queries * keys).sum(1), queries @ queue.T]) / TEMPERATURE
    return (logits.logsumexp(1) - logits[:, 0]).mean()


class Moco:
    def __init__(self, encoder: Encoder, precision: torch.dtype) -> None:
        self.encoder, self.follower = encoder, copy.deepcopy(encoder).requires_grad_(False)
        self.weights, self.followed = list(encoder.parameters()), list(self.follower.parameters())
        for model in (self.encoder, self.follower):
            model.compile(dynamic=True)
        self.precision = precision
        self.scaler = torch.GradScaler(enabled=precision == torch.float16)
        self.adam = torch.optim.Adam(self.weights, lr=1e-4, betas=(0.9, 0.98), eps=1e-6, fused=True)
        self.queue = functional.normalize(torch.randn(QUEUE, 128, device="cuda"))
        self.pushed = 0

    def vectors(self, model: Encoder, view: View) -> Tensor:
        calls, places = view
        with torch.autocast("cuda", self.precision):
            parts = [
                model(*(x.cuda(non_blocking=True) if isinstance(x, Tensor) else x for x in call)) for call in calls
            ]
        return torch.cat(parts)[places.cuda(non_blocking=True)]

    def step(self, query_view: View, key_view: View) -> None:
        with torch.no_grad():
            torch._foreach_lerp_(self.followed, self.weights, 1 - MOMENTUM)  # type: ignore[arg-type]
            keys = self.vectors(self.follower, key_view)
        self.adam.zero_grad()
        self.scaler.scale(info_nce(self.vectors(self.encoder, query_view), keys, self.queue)).backward()
        self.scaler.step(self.adam)
        self.scaler.update()
        self.queue[torch.arange(self.pushed, self.pushed + len(keys), device="cuda") % QUEUE] = keys
        self.pushed += len(keys)

    def seconds_for(self, batches: Sequence[Sequence[list[Tensor]]], arrange: Callable[[list[Tensor]], View]) -> float:
        steps = [[arrange([pair[view] for pair in batch]) for view in (0, 1)] for batch in batches]
        torch.cuda.synchronize()
        start = time.perf_counter()
        for views in steps:
            self.step(*views)
        torch.cuda.synchronize()
        return time.perf_counter() - start


def tune_for_changing_shapes() -> None:
    """One compiled graph must serve every size. Falling back to eager would flatter Cognate, so that is an error."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # it builds a plan for each new shape
    torch._dynamo.config.specialize_float = True
    torch._dynamo.config.fail_on_recompile_limit_hit = True
    torch._inductor.config.triton.mix_order_reduction_non_strict_mode = True
    torch.fx.experimental._config.use_duck_shape = False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("layout", choices=["padded", "packed"])
    parser.add_argument("pairs", type=Path)
    parser.add_argument("tokenizer")
    parser.add_argument("--precision", choices=["fp16", "bf16"], required=True)
    for name in ("--batch", "--untimed", "--rounds"):
        parser.add_argument(name, type=int, required=True)
    args = parser.parse_args()

    tune_for_changing_shapes()
    pieces = sentencepiece.SentencePieceProcessor(model_file=args.tokenizer)
    ids_of = functools.cache(functools.partial(encode, pieces))
    pairs = [[ids_of(code) for code in json.loads(row)] for row in args.pairs.read_text().splitlines()]
    batches = batched(pairs, args.batch)
    untimed, timed = batches[: args.untimed], batches[args.untimed :]
    encoder = (Padded if args.layout == "padded" else Packed)(len(pieces)).cuda()
    moco = Moco(encoder, torch.bfloat16 if args.precision == "bf16" else torch.float16)

    ways: dict[int, Callable[[list[Tensor]], View]] = {1: pack}
    if args.layout == "padded":
        ways = {groups: functools.partial(pad, groups=groups) for groups in range(1, 5)}
    # The first pass of each compiles, and fills the allocator's cache.
    trials = {groups: min(moco.seconds_for(untimed, way) for _ in range(2)) for groups, way in reversed(ways.items())}
    groups = min(trials, key=trials.__getitem__)
    rounds = batched(timed, len(timed) // args.rounds)
    timings = [
        (sum(len(ids) for batch in own for pair in batch for ids in pair), moco.seconds_for(own, ways[groups]))
        for own in rounds
    ]
    print(
        json.dumps(
            {"rounds": timings, "groups": groups, "graphs": torch._dynamo.utils.counters["stats"]["unique_graphs"]}
        )
    )


if __name__ == "__main__":
    main()
