"""On the same weights, Cognate's encoders give the outputs and gradients of stock PyTorch layers."""

import pytest
import safetensors.torch
import torch

from harness import FUNCTIONS, cognate, pretrain, probe, read_rows, token_ids
from stock_pytorch import StockEncoder


@pytest.mark.parametrize(
    ("kind", "pooling"),
    [("transformer", mode) for mode in ("mean", "max", "cls")]
    + [("lstm", mode) for mode in ("hidden", "mean", "max", "cls")],
)
def test_outputs_and_gradients(tmp_path, kind, pooling):
    shape = {"model.kind": kind, "model.pooling": pooling, "model.width": 40, "model.dropout": 0}
    pretrain(tmp_path / "run", {**shape, "data.max_length": 150, "optimizer.lr": 0.02})
    export = tmp_path / "export"
    cognate("export", tmp_path / "run", "--format", "safetensors", "-o", export)
    stock = StockEncoder.from_export(export)
    ids = token_ids(export, [row["code"] for row in read_rows(FUNCTIONS)])
    assert len({len(sequence) for sequence in ids}) > 10

    for output in (pooling, "projection"):
        probe("gradients", export, FUNCTIONS, output, tmp_path / output)
        ours = safetensors.torch.load_file(tmp_path / output)
        stock.zero_grad()
        expected = stock(ids, output)
        expected.sin().sum().backward()
        torch.testing.assert_close(ours.pop("output"), expected, atol=1e-4, rtol=0)
        gradients = {name: tensor.grad for name, tensor in stock.named_parameters() if tensor.grad is not None}
        assert ours.keys() == gradients.keys()
        for name, gradient in gradients.items():
            assert (ours[name] - gradient).abs().max() <= 1e-4 * max(1, gradient.abs().max()), name
