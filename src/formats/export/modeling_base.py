"""A Cognate encoder for transformers, from stock PyTorch layers. Pad on the right."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PretrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutputWithPooling


class CognateConfig(PretrainedConfig):
    """`cognate` describes the model. With `repeat_pooled`, each token's state is the pooled vector."""

    model_type = "cognate"

    def __init__(self, cognate: dict[str, Any] | None = None, repeat_pooled: bool = False, **others: Any) -> None:
        self.cognate = cognate
        self.repeat_pooled = repeat_pooled
        super().__init__(**others)


class CognateBase(PreTrainedModel):
    """`pooler_output` is what `cognate embed` gives; `project_layer`, if there is one, takes it to the projection."""

    config_class = CognateConfig
    base_model_prefix = "cognate"

    def __init__(self, config: CognateConfig, **_: Any) -> None:
        super().__init__(config)
        shape = config.cognate["model"]
        width, depth = shape["width"], shape["layers"]
        self.pooling = shape["pooling"]
        self.unattended_id = shape.get("unattended_id", -1)
        self.embedding = nn.Embedding(config.vocab_size, width)
        self.dropout = nn.Dropout(shape["dropout"])
        self.encoder = self.make_layers(shape)
        if shape["projection"]:
            pooled_width = config.hidden_size * (depth if self.pooling == "hidden" else 1)
            self.project_layer = nn.Sequential(
                nn.Linear(pooled_width, width), nn.ReLU(), nn.Linear(width, shape["projection"])
            )
        self.post_init()

    def make_layers(self, shape: dict[str, Any]) -> nn.Module:
        raise NotImplementedError

    def run_layers(self, x: Tensor, real: Tensor, attended: Tensor) -> tuple[Tensor, Tensor | None]:
        """The tokens' states, and any final states. `real` is false for padding."""
        raise NotImplementedError

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    def embed(self, input_ids: Tensor) -> Tensor:
        longest, width = input_ids.size(1), self.embedding.embedding_dim
        rates = torch.exp(torch.arange(0, width, 2, device=input_ids.device) * (-math.log(10000.0) / width))
        angles = torch.arange(longest, device=input_ids.device)[:, None] * rates
        signal = torch.stack([angles.sin(), angles.cos()], 2).flatten(1)
        return self.dropout(self.embedding(input_ids) * math.sqrt(width) + signal.to(self.embedding.weight.dtype))

    def pool(self, states: Tensor, finals: Tensor | None, real: Tensor, attended: Tensor) -> Tensor:
        if self.pooling in ("mean", "weighted_mean", "sqrt_mean"):
            weights = real * real.cumsum(1) if self.pooling == "weighted_mean" else real
            total = (states.masked_fill(~real[..., None], 0).float() * weights[..., None]).sum(1)
            count = weights.sum(1, keepdim=True)
            return (total / (count.sqrt() if self.pooling == "sqrt_mean" else count)).to(states.dtype)
        if self.pooling == "last":
            return states[torch.arange(len(states)), real.sum(1) - 1]
        if self.pooling == "max":
            return states.masked_fill(~attended[..., None], -torch.inf).amax(1)
        if self.pooling == "cls":
            return states[:, 0]
        if self.pooling == "hidden" and finals is not None:
            return finals
        raise ValueError(f"this model has no pooling called {self.pooling}")

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor | None = None, return_dict: bool | None = None, **_: Any
    ) -> BaseModelOutputWithPooling | tuple[Tensor, ...]:
        real = torch.ones_like(input_ids, dtype=torch.bool) if attention_mask is None else attention_mask.bool()
        attended = real & (input_ids != self.unattended_id)
        states, finals = self.run_layers(self.embed(input_ids), real, attended)
        pooled = self.pool(states, finals, real, attended)
        if self.config.repeat_pooled:
            states = pooled[:, None].expand(-1, input_ids.size(1), -1)
        output = BaseModelOutputWithPooling(last_hidden_state=states, pooler_output=pooled)
        return output.to_tuple() if return_dict is False else output
