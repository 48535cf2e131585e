from typing import Any

from modeling_base import CognateBase
from torch import Tensor, nn


class CognateModel(CognateBase):
    """A post-norm Transformer."""

    def make_layers(self, shape: dict[str, Any]) -> nn.Module:
        width = shape["width"]
        layer = nn.TransformerEncoderLayer(
            width, shape["heads"], shape["feed_forward"], shape["dropout"], batch_first=True
        )
        return nn.TransformerEncoder(layer, shape["layers"], nn.LayerNorm(width), enable_nested_tensor=False)

    def run_layers(self, x: Tensor, real: Tensor, attended: Tensor) -> tuple[Tensor, Tensor | None]:
        return self.encoder(x, src_key_padding_mask=~attended), None
