"""Tiny models with rotary positions and random weights, as transformers saves them."""

import json
import random

import torch
import transformers
from tokenizers import Regex, normalizers, pre_tokenizers, processors

from released import TEXTS, padded, scramble
from tiny_tokenizers import byte_level, word_piece

CLASSES = {"modernbert": "ModernBert", "nomic_bert": "NomicBert", "llama": "Llama", "qwen2": "Qwen2", "qwen3": "Qwen3"}
KINDS = list(CLASSES)
LENGTH = 200
QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def split_by(expression, behavior="isolated", invert=False):
    split = pre_tokenizers.Split(Regex(expression), behavior, invert)
    return pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)])


def tokenizer_for(kind):
    """Llama's has no markers, and Qwen's only one at the end."""
    if kind == "nomic_bert":
        return word_piece()
    library = byte_level()
    if kind == "llama":
        library.post_processor = processors.ByteLevel()
    if kind.startswith("qwen"):
        library.add_special_tokens(["<mask>"])  # which then strips no space
        library.normalizer = normalizers.NFC()
        library.pre_tokenizer = split_by(QWEN_WORDS)
        library.post_processor = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)])
    return library


def plain_shape(kind):
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "intermediate_size": 40}
    if kind == "modernbert":
        return {**shape, "local_attention": 16, "global_attn_every_n_layers": 2}
    return shape if kind == "nomic_bert" else {**shape, "num_key_value_heads": 2, "head_dim": 8}


def random_shape(kind, seed):
    draw = random.Random(f"{kind} {seed}")
    keys, layers, head = draw.randint(1, 3), draw.randint(1, 4), draw.choice([2, 6, 16, 36])
    heads = keys * draw.randint(1, 3)
    activation, eps = draw.choice(["gelu", "silu", "silu", "gelu_pytorch_tanh", "relu"]), draw.choice([1e-3, 1e-6])
    shape = {"hidden_size": max(8, head) * heads, "num_hidden_layers": layers, "num_attention_heads": heads}
    shape["intermediate_size"] = draw.randint(3, 70)

    def angles():
        return {"rope_type": "default", "rope_theta": draw.choice([30.0, 1e4, 1e6])}

    def flags(*names):
        return {name: draw.random() < 0.5 for name in names}

    if kind == "modernbert":
        types = ["full_attention", "sliding_attention"]
        windows = {
            "local_attention": draw.choice([2, 11, 48, 128]),
            "layer_types": draw.choices(types, [1, 2], k=layers),
        }
        shape |= {"hidden_activation": activation, "norm_eps": eps, "rope_parameters": {one: angles() for one in types}}
        return {**shape, **windows, **flags("norm_bias", "attention_bias", "mlp_bias")}
    shape |= {"hidden_act": activation, "rope_parameters": angles()}
    if kind == "nomic_bert":
        return {**shape, "layer_norm_eps": eps, "type_vocab_size": keys}
    biases = {"llama": ["attention_bias", "mlp_bias"], "qwen2": [], "qwen3": ["attention_bias"]}[kind]
    return {**shape, "rms_norm_eps": eps, "num_key_value_heads": keys, "head_dim": head, **flags("is_causal", *biases)}


def rotary_model(folder, kind, head="Model", shape=None):
    """Saves one in `folder`, and gives it with its tokenizer."""
    torch.manual_seed(0)
    library = tokenizer_for(kind)
    limits = {"vocab_size": library.get_vocab_size() + 3, "max_position_embeddings": LENGTH}
    ids = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"])
    if kind == "nomic_bert":
        ids = {"pad_token_id": 0}
    config = getattr(transformers, CLASSES[kind] + "Config")(**{**(shape or plain_shape(kind)), **limits, **ids})
    model = scramble(getattr(transformers, CLASSES[kind] + head)(config))
    model.save_pretrained(folder)
    library.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "model_max_length": LENGTH}
    roles = {"pad_token": "<pad>", "unk_token": "<unk>", "eos_token": "</s>"}
    settings |= {"pad_token": "[PAD]"} if kind == "nomic_bert" else roles
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    library.enable_truncation(LENGTH)
    return model, library


def padded_ids(library, texts=TEXTS):
    return padded([torch.tensor(each.ids) for each in library.encode_batch(texts)])
