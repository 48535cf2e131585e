"""Tiny models with random weights, laid out and saved as other programs release theirs."""

import copy
import json
import pathlib
import re

import numpy as np
import torch
from torch import nn

from harness import cognate, write_rows
from stock_pytorch import StockEncoder
from tiny_tokenizers import PROGRAMS, byte_level, word_piece

# The second has characters that no tiny tokenizer knows, and the third spells special tokens.
TEXTS = ["f()", 'x = "snow ☃ 😀";\n\treturn é', "a <pad> b <s> [MASK] <mask>", *PROGRAMS[:12]]
CONTRACODE_TOKENIZER = "csnjs_8k_9995p_unigram_url.model"


def embed(model, folder, *options, texts=TEXTS):
    rows = write_rows(folder / "texts.jsonl", [{"code": text} for text in texts])
    cognate("embed", model, rows, "-o", folder / "vectors.npy", *options)
    return torch.from_numpy(np.load(folder / "vectors.npy"))


def assert_same(ours, theirs):
    torch.testing.assert_close(torch.as_tensor(ours), torch.as_tensor(theirs), atol=1e-4, rtol=0)


def edit(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def padded(ids):
    return {
        "input_ids": torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=7),
        "attention_mask": torch.nn.utils.rnn.pad_sequence([torch.ones_like(each) for each in ids], batch_first=True),
    }


def scramble(model):
    """So that no bias is zero and no norm is the identity."""
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(0.1 * torch.randn_like(parameter))
    return model.eval()


def contracode_ids(pieces, texts=TEXTS):
    normal = (re.sub(r"[ \t]+", " ", text.replace("\n", " [EOL]")) for text in texts)
    return [torch.tensor(pieces.encode(text, add_bos=True, add_eos=True)) for text in normal]


def contracode_encoder(kind, pooling, projection, heads, layers):
    shape = {"kind": kind, "width": 16, "layers": layers, "heads": heads, "feed_forward": 24, "dropout": 0}
    unattended = {"unattended_id": 0} if kind == "transformer" else {}
    encoder = StockEncoder({**shape, **unattended, "pooling": pooling, "projection": projection}, 200)
    encoder.pos_encoder = nn.Module()
    encoder.pos_encoder.register_buffer("pe", torch.zeros(20, 1, 16))
    return scramble(encoder)


def contracode_model(layout, kind="transformer", pooling="mean", heads=8, layers=2):
    torch.manual_seed(0)
    model = nn.Module()
    encoder = contracode_encoder(kind, pooling, 12 if layout in ("moco", "hybrid") else 0, heads, layers)
    head = scramble(nn.Sequential(nn.Linear(32 if kind == "lstm" else 16, 16), nn.ReLU(), nn.LayerNorm(16)))
    if layout in ("moco", "hybrid"):
        model.register_buffer("queue", nn.functional.normalize(torch.randn(12, 10), dim=0))
        model.register_buffer("queue_ptr", torch.tensor([4]))
        model.encoder_q, model.encoder_k = encoder, scramble(copy.deepcopy(encoder)).requires_grad_(False)
    else:
        model.encoder = encoder
    if part := {"hybrid": "mlm_head", "mlm": "head", "types": "output", "names": "decoder"}.get(layout):
        model.add_module(part, head)
    if layout == "clones":
        model.output_weight = nn.Parameter(torch.ones(1))
    return model


def save_contracode(path, model, *, legacy=False, optimizer=None, config=None):
    """With CUDA storage tags."""
    checkpoint = {
        "model_state_dict": model if isinstance(model, dict) else model.state_dict(),
        "optimizer_state_dict": optimizer or {},
        "epoch": 1,
        "global_step": 5,
        "config": {"run_dir": pathlib.PosixPath("runs/x"), "adam_betas": (0.9, 0.98), "job": None, **(config or {})},
    }
    usual = torch.serialization.location_tag
    torch.serialization.location_tag = lambda _: "cuda:0"
    try:
        torch.save(checkpoint, path, _use_new_zipfile_serialization=not legacy)
    finally:
        torch.serialization.location_tag = usual
    return path


def hugging_face_model(folder, family, head="Model", **settings):
    """Saves a BERT or RoBERTa in `folder`, and gives it with its tokenizer."""
    import transformers

    torch.manual_seed(0)
    library = byte_level() if family == "Roberta" else word_piece()
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 24}
    limits = {"vocab_size": library.get_vocab_size() + 3, "max_position_embeddings": 66}
    config = getattr(transformers, family + "Config")(**{**shape, **limits, **settings})
    model = scramble(getattr(transformers, family + head)(config))
    model.save_pretrained(folder)
    library.save(str(folder / "tokenizer.json"))
    library.enable_truncation(64 if family == "Roberta" else 66)
    return model, library


def mean_states(model, library, texts=TEXTS):
    states = (model(torch.tensor([encoding.ids])).last_hidden_state for encoding in library.encode_batch(texts))
    return torch.cat([each.mean(1) for each in states])
