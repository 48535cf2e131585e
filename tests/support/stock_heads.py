"""The decoders and a beam search from stock PyTorch layers, on one example at a time and with no cache."""

import json
import math
import re
from collections import Counter

import safetensors.torch
import torch
from torch import nn
from torch.nn import functional

from stock_pytorch import StockEncoder


def load(module, folder, name):
    module.load_state_dict(safetensors.torch.load_file(folder / f"{name}.safetensors"))
    return module.eval()


class LstmDecoder(nn.Module):
    def __init__(self, width, states, shape):
        super().__init__()
        self.heads = shape["heads"]
        self.summary, self.keys_and_values = nn.Linear(states, width), nn.Linear(states, 2 * width)
        self.lstm = nn.LSTM(width, width, shape["layers"])
        self.query, self.mix, self.norm = nn.Linear(width, width), nn.Linear(2 * width, width), nn.LayerNorm(width)

    def forward(self, x, memory, tgt_mask):
        x = self.lstm(x + self.summary(memory.mean(0)))[0]
        parts = (self.query(x), *self.keys_and_values(memory).chunk(2, 1))
        found = functional.scaled_dot_product_attention(
            *(part.unflatten(1, (self.heads, -1)).transpose(0, 1) for part in parts)
        )
        return self.norm(self.mix(torch.cat([x, found.transpose(0, 1).flatten(1)], 1)).tanh())


def transformer_decoder(width, shape):
    layer = nn.TransformerDecoderLayer(width, shape["heads"], shape["feed_forward"], dropout=0)
    return nn.TransformerDecoder(layer, shape["layers"], nn.LayerNorm(width))


class CopyHead(nn.Module):
    def __init__(self, width, states):
        super().__init__()
        self.query, self.key = nn.Linear(width, width), nn.Linear(states, width, bias=False)
        self.vocabulary_slot = nn.Linear(width, 1)

    def forward(self, x, memory, source, written):
        scores = self.query(x) @ self.key(memory).T / x.size(1) ** 0.5
        shares = torch.cat([self.vocabulary_slot(x), scores], 1).softmax(1)
        return (shares[:, :1] * written.exp()).index_add(1, source, shares[:, 1:]).log()


def word_f1(*texts):
    one, other = (re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z0-9]+|[^\w\s]+", text) for text in texts)
    one, other = (Counter(map(str.lower, words)) for words in (one, other))
    return 1 if one == other else 2 * (one & other).total() / (one.total() + other.total())


class Writer(nn.Module):
    def __init__(self, encoder, decoder, copy=None, read=None):
        super().__init__()
        self.encoder, self.decoder, self.copy, self.read = encoder, decoder, copy, read

    @classmethod
    def from_export(cls, folder):
        config = json.loads((folder / "config.json").read_text())
        width, shape = config["model"]["width"], config["task"]["decoder"]
        states = width * (2 if config["model"]["kind"] == "lstm" else 1)
        decoder = LstmDecoder(width, states, shape) if shape["kind"] == "lstm" else transformer_decoder(width, shape)
        if shape["kind"] != "lstm" and states != width:
            decoder.bridge = nn.Linear(states, width)
        if languages := config["task"].get("languages"):
            decoder.languages = nn.Embedding(len(languages), width)
        copy = load(CopyHead(width, states), folder, "copy_head") if shape.get("copy") else None
        read = nn.ModuleDict({"projection": nn.Linear(states, width, bias=False)})
        read = load(read, folder, "selective_read") if shape.get("selective_read") else None
        return cls(StockEncoder.from_export(folder).eval(), load(decoder, folder, "decoder"), copy, read)

    def forward(self, source, target, language=None):
        """The log-probabilities of the token after each of `target`."""
        return self.with_and_without_copying(source, target, language)[0]

    def with_and_without_copying(self, source, target, language=None):
        states = self.encoder([source], "states")[0]
        table = self.encoder.embedding.weight
        channels = torch.arange(table.size(1))
        angles = torch.arange(len(target))[:, None] / 10000 ** (channels // 2 * 2 / table.size(1))
        x = table[target] * table.size(1) ** 0.5 + torch.where(channels % 2 == 0, angles.sin(), angles.cos())
        if language is not None:
            x = x + self.decoder.languages.weight[language]
        if self.read:
            same = 1.0 * (target[:, None] == source)
            x = x + 4 * self.read["projection"](same @ states / same.sum(1, keepdim=True).clamp_min(1))
        future = nn.Transformer.generate_square_subsequent_mask(len(target))
        x = self.decoder(x, getattr(self.decoder, "bridge", nn.Identity())(states), tgt_mask=future)
        written = (x @ table.T).log_softmax(1)
        return self.copy(x, states, source, written) if self.copy else written, written

    def search(self, source, pieces, *arguments, **options):
        return pieces.decode(self.search_ids(source, pieces, *arguments, **options)).strip()

    @torch.no_grad()
    def search_ids(
        self, source, pieces, beam, max_length, language=None, length_penalty=0, block_repeats=0, consensus=False
    ):
        """For the likeliest output it runs to the full length, and so shows that stopping early loses nothing."""
        end = pieces.eos_id()
        words = [n for n in range(len(pieces)) if not pieces.is_control(n) and not pieces.is_unknown(n)]

        def score(total, ids):
            return total / (len(ids) - 1) ** length_penalty

        def repeats(ids):
            runs = list(zip(*(ids[i:] for i in range(block_repeats)), strict=False))
            return len(set(runs)) < len(runs)

        def stays_blank(ids):
            return (ids[-1] == end or len(ids) == max_length - 1) and not pieces.decode(ids).strip()

        alive, finished = [(0.0, [pieces.bos_id()])], []
        for length in range(2, max_length + 1):
            allowed = words if length == 2 else [end] if length == max_length else [*words, end]
            rows = [(total, ids, self(source, torch.tensor(ids), language)[-1].tolist()) for total, ids in alive]
            alive = []
            for total, ids in sorted(
                ((total + row[n], [*ids, n]) for total, ids, row in rows for n in allowed), reverse=True
            ):
                if not repeats(ids) and not stays_blank(ids):
                    (finished if ids[-1] == end else alive).append((total, ids))
                if len(alive) == beam:
                    break
            best = sorted(((score(*one), one[1]) for one in finished), reverse=True)[:beam]
            if (length_penalty or consensus) and len(best) == beam and alive and score(*alive[0]) <= best[-1][0]:
                break
        if consensus:
            texts = [(math.exp(score), pieces.decode(ids)) for score, ids in best]
            return max(best, key=lambda one: sum(p * word_f1(pieces.decode(one[1]), text) for p, text in texts))[1]
        return best[0][1]
