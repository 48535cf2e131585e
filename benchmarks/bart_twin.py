"""transformers' BART has the layers of CodeGen's XLM. This makes one model in both forms, with random weights."""

import copy
import pathlib
from typing import Any

import numpy as np
import torch
import transformers

END, PAD = 1, 2
SPECIAL_WORDS = ["<s>", "</s>", "<pad>", "<unk>", *(f"<special{n}>" for n in range(10))]
UNUSED_POSITIONS = 2  # of BART's table
LAYER_PARTS = {
    "self_attn_layer_norm": "layer_norm1.{}",
    "encoder_attn_layer_norm": "layer_norm15.{}",
    "final_layer_norm": "layer_norm2.{}",
    "fc1": "ffns.{}.lin1",
    "fc2": "ffns.{}.lin2",
    **{f"self_attn.{part}_proj": f"attentions.{{}}.{part}_lin" for part in ("q", "k", "v", "out")},
    **{f"encoder_attn.{part}_proj": f"encoder_attn.{{}}.{part}_lin" for part in ("q", "k", "v", "out")},
}


class Twin:
    def __init__(
        self, words: list[str], languages: list[str], width: int, layers: int, heads: int, roberta: bool = False
    ) -> None:
        self.words, self.languages, self.roberta = [*SPECIAL_WORDS, *words], languages, roberta
        sides = {"layers": layers, "attention_heads": heads, "ffn_dim": 4 * width}
        shape: dict[str, Any] = {f"{side}_{key}": sides[key] for side in ("encoder", "decoder") for key in sides}
        shape |= {"vocab_size": len(self.words), "d_model": width, "max_position_embeddings": 600}
        shape |= {"activation_function": "gelu" if roberta else "relu", "forced_eos_token_id": None}
        shape |= {"bos_token_id": END, "eos_token_id": END, "decoder_start_token_id": END, "pad_token_id": PAD}
        torch.manual_seed(0)
        self.bart: Any = transformers.BartForConditionalGeneration(transformers.BartConfig(**shape))
        self.bart.eval().requires_grad_(False)
        for name, parameter in self.bart.named_parameters():
            spread = 0.1 if parameter.dim() == 1 else 1 if "positions" in name else 1 / parameter.size(1) ** 0.5
            parameter.add_(spread * torch.randn_like(parameter))
        self.bart.final_logits_bias.normal_(0, 0.1)
        self.language_rows = {side: torch.randn(len(languages), width) / 4 for side in ("encoder", "decoder")}

    def between(self, source: str, target: str) -> Any:
        """The BART for one direction: a language's row is added to each position's."""
        bart = copy.deepcopy(self.bart)
        for side, language in (("encoder", source), ("decoder", target)):
            getattr(bart.model, side).embed_positions.weight += self.language_rows[side][self.languages.index(language)]
        return bart

    def state_dict(self, side: str) -> dict[str, torch.Tensor]:
        stack = getattr(self.bart.model, side)
        positions = stack.embed_positions.weight[UNUSED_POSITIONS:]
        unused = torch.ones(PAD + 1 if self.roberta else 0, positions.size(1))
        weights = {
            "embeddings.weight": stack.embed_tokens.weight,
            "position_embeddings.weight": torch.cat([unused, positions]),
            "lang_embeddings.weight": self.language_rows[side],
            "layer_norm_emb.weight": stack.layernorm_embedding.weight,
            "layer_norm_emb.bias": stack.layernorm_embedding.bias,
            "pred_layer.proj.weight": self.bart.lm_head.weight,
            "pred_layer.proj.bias": self.bart.final_logits_bias[0],
        }
        for number, layer in enumerate(stack.layers):
            for name, tensor in layer.state_dict().items():
                part, kind = name.rsplit(".", 1)
                weights[f"{LAYER_PARTS[part].format(number)}.{kind}"] = tensor
        return {f"module.{name}": tensor for name, tensor in weights.items()}

    def checkpoint(self, **params: Any) -> dict[str, Any]:
        """As CodeGen's trainer saves it."""
        usual = {
            "n_heads": self.bart.config.encoder_attention_heads,
            "gelu_activation": self.roberta,
            "tokenization_mode": "roberta" if self.roberta else "fastbpe",
            "lang2id": {name: number for number, name in enumerate(self.languages)},
            "share_inout_emb": True,
            "max_len": 512,
            "mask_scores": np.ones(3),
            "sentencepiece_model_path": pathlib.PosixPath("model"),
            "mask_length_dist": torch.distributions.Categorical(torch.ones(3)),
        }
        halves = {side: self.state_dict(side) for side in ("encoder", "decoder")}
        return {**halves, "dico_id2word": dict(enumerate(self.words)), "params": usual | params, "epoch": 0}
