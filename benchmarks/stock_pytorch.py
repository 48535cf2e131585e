"""Cognate's encoders and MoCo step, from stock PyTorch layers on padded batches.

The tests hold Cognate to these results and the benchmark to this speed. It also shows how to use an export in Python.
"""

import copy
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional


class StockEncoder(nn.Module):
    """`shape` is the `model` object of an export's config.json."""

    def __init__(self, shape: dict[str, Any], vocab_size: int) -> None:
        super().__init__()
        self.pooling: str = shape["pooling"]
        self.unattended_id: int = shape.get("unattended_id", -1)
        width, depth = shape["width"], shape["layers"]
        self.embedding = nn.Embedding(vocab_size, width)
        self.input_dropout = nn.Dropout(shape["dropout"])
        self.encoder: nn.Module
        if shape["kind"] == "lstm":
            self.encoder = nn.LSTM(width, width, num_layers=depth, batch_first=True, bidirectional=True)
            head_inputs = 2 * width * (depth if self.pooling == "hidden" else 1)
        else:
            block = nn.TransformerEncoderLayer(
                width, shape["heads"], shape["feed_forward"], shape["dropout"], batch_first=True
            )
            self.encoder = nn.TransformerEncoder(block, depth, norm=nn.LayerNorm(width), enable_nested_tensor=False)
            head_inputs = width
        if shape["projection"]:
            self.project_layer = nn.Sequential(
                nn.Linear(head_inputs, width), nn.ReLU(), nn.Linear(width, shape["projection"])
            )

    @classmethod
    def from_export(cls, folder: Path) -> "StockEncoder":
        config = json.loads((folder / "config.json").read_text())
        model = cls(config["model"], config["tokenizer"]["vocab_size"])
        model.load_state_dict(safetensors.torch.load_file(folder / "model.safetensors"))
        return model

    def forward(self, sequences: Sequence[Tensor], pooling: str) -> Tensor:
        """One vector for each sequence of ids; or with "states" for `pooling`, one for each token."""
        if pooling == "projection":
            projected: Tensor = self.project_layer(self(sequences, self.pooling))
            return projected
        lengths = torch.tensor([len(ids) for ids in sequences])
        device = self.embedding.weight.device
        padded = nn.utils.rnn.pad_sequence(list(sequences), batch_first=True).to(device)
        x = self.embedding(padded)
        _, longest, width = x.shape
        channels, places = torch.arange(width, device=device), torch.arange(longest, device=device)
        angles = places[:, None] / 10000 ** (channels // 2 * 2 / width)
        x = self.input_dropout(x * width**0.5 + torch.where(channels % 2 == 0, angles.sin(), angles.cos()))
        counts = lengths[:, None].to(device)
        padding = places >= counts
        unattended = padding | (padded == self.unattended_id)
        if isinstance(self.encoder, nn.LSTM):
            packed = nn.utils.rnn.pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False)
            states, (finals, _) = self.encoder(packed)
            if pooling == "hidden":
                return torch.cat(list(finals), dim=1)
            x = nn.utils.rnn.pad_packed_sequence(states, batch_first=True)[0]
        else:
            needs_mask = self.unattended_id >= 0 or lengths.min() < longest
            x = self.encoder(x, src_key_padding_mask=unattended if needs_mask else None)
        pooled: Tensor = x if pooling == "states" else x[:, 0]
        if pooling == "max":
            pooled = x.masked_fill(unattended[..., None], -torch.inf).amax(1)
        if pooling in ("mean", "sqrt_mean"):
            pooled = x.masked_fill(padding[..., None], 0).sum(1) / (counts if pooling == "mean" else counts.sqrt())
        if pooling == "weighted_mean":
            pooled = (x.masked_fill(padding[..., None], 0) * (places[:, None] + 1)).sum(1) / (counts * (counts + 1) / 2)
        if pooling == "last":
            pooled = x[torch.arange(len(x)), lengths - 1]
        return pooled


class StockMoco:
    """Adds one step's gradients to `encoder`, in length-sorted groups of at most `group_tokens` with padding."""

    def __init__(self, encoder: StockEncoder, slots: int, momentum: float, temperature: float, group_tokens: int):
        self.encoder = encoder
        self.follower = copy.deepcopy(encoder).requires_grad_(False)
        self.momentum, self.temperature, self.group_tokens = momentum, temperature, group_tokens
        last_bias = list(encoder.project_layer.parameters())[-1]
        self.queue = last_bias.new_zeros(slots, len(last_bias))
        self.owners = torch.full((slots,), -1, device=last_bias.device)
        self.pushed = 0

    def groups(self, model: StockEncoder, sequences: Sequence[Tensor]) -> Iterator[tuple[list[int], Tensor]]:
        waiting = sorted(range(len(sequences)), key=lambda row: -len(sequences[row]))
        while waiting:
            size = max(self.group_tokens // len(sequences[waiting[0]]), 1)
            group, waiting = waiting[:size], waiting[size:]
            yield group, functional.normalize(model([sequences[row] for row in group], "projection"))

    def backward(self, query_ids: Sequence[Tensor], key_ids: Sequence[Tensor], examples: Tensor) -> float:
        """Returns the loss. `examples` numbers the pairs; older keys of the same number are no negatives."""
        examples = examples.to(self.owners.device)
        keys = self.queue.new_empty(len(examples), self.queue.size(1))
        with torch.no_grad():
            torch._foreach_lerp_(list(self.follower.parameters()), list(self.encoder.parameters()), 1 - self.momentum)
            for group, vectors in self.groups(self.follower, key_ids):
                keys[group] = vectors
        total = 0.0
        for group, queries in self.groups(self.encoder, query_ids):
            excluded = (self.owners < 0) | (self.owners == examples[group, None])
            queries = queries / self.temperature
            negative = (queries @ self.queue.T).masked_fill_(excluded, -torch.inf)
            logits = torch.column_stack([torch.linalg.vecdot(queries, keys[group]), negative])
            loss = -logits.log_softmax(1)[:, 0].sum() / len(examples)
            loss.backward()
            total += loss.item()
        for key, example in zip(keys, examples, strict=True):
            slot = self.pushed % len(self.queue)
            self.queue[slot], self.owners[slot] = key, example
            self.pushed += 1
        return total
