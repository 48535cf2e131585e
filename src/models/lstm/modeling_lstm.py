from typing import Any

from modeling_base import CognateBase
from torch import Tensor, nn


class CognateModel(CognateBase):
    """A bidirectional LSTM."""

    def make_layers(self, shape: dict[str, Any]) -> nn.Module:
        return nn.LSTM(shape["width"], shape["width"], shape["layers"], batch_first=True, bidirectional=True)

    def run_layers(self, x: Tensor, real: Tensor, attended: Tensor) -> tuple[Tensor, Tensor | None]:
        packed = nn.utils.rnn.pack_padded_sequence(x, real.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        packed, (finals, _cells) = self.encoder(packed)
        states = nn.utils.rnn.pad_packed_sequence(packed, batch_first=True, total_length=x.size(1))[0]
        return states, finals.transpose(0, 1).flatten(1)
