import json
import random

import pytest
import safetensors.torch

from harness import checkpoints, cognate, final_tensors
from stock_pytorch import StockEncoder
from tuning import NAMES, finetune


@pytest.fixture
def export(tmp_path, trained):
    cognate("export", trained, "--format", "safetensors", "-o", tmp_path / "export")
    return tmp_path / "export"


def test_an_export_is_the_query_encoder_with_its_tokenizer(export, trained):
    assert sorted(path.name for path in export.iterdir()) == ["config.json", "model.safetensors", "tokenizer.model"]
    assert (export / "model.safetensors").read_bytes() == final_tensors(trained)["model.safetensors"]
    facts = json.loads(cognate("inspect", export, "--json").stdout)
    assert facts["parameters"] == sum(tensor.numel() for tensor in StockEncoder.from_export(export).parameters())
    assert (facts["type"], facts["kind"], facts["pooling"]) == ("export", "transformer", "mean")
    assert json.loads(cognate("inspect", trained, "--json").stdout)["step"] == 3


def test_it_replaces_only_an_earlier_export(export, trained):
    cognate("export", checkpoints(trained)[-1], "-o", f"{export}/")
    (export / "notes.txt").write_text("mine")
    for target in (export, export / "notes.txt"):
        assert "choose another path" in cognate("export", trained, "-o", target, status=2).stderr
    assert (export / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("encoder.norm.bias"), "encoder.norm.bias is missing"),
        (lambda tensors: tensors.update(extra=tensors["encoder.norm.bias"].clone()), "no place for extra"),
        (lambda tensors: tensors.update({"encoder.norm.bias": tensors["encoder.norm.bias"][:3]}), "has shape [3]"),
    ],
)
def test_loading_is_strict(export, change, message):
    tensors = safetensors.torch.load((export / "model.safetensors").read_bytes())
    change(tensors)
    safetensors.torch.save_file(tensors, export / "model.safetensors")
    assert message in cognate("inspect", export, status=2).stderr


def test_a_newer_format_and_another_tokenizer_are_refused(export):
    with (export / "tokenizer.model").open("ab") as file:
        file.write(b"\x12\x00")  # still a valid model of the same size
    assert "not the tokenizer that this model was trained with" in cognate("inspect", export, status=2).stderr
    config = json.loads((export / "config.json").read_text())
    (export / "config.json").write_text(json.dumps({**config, "format_version": 2}))
    assert "upgrade Cognate" in cognate("inspect", export, status=2).stderr


def test_cut_files_are_refused_by_name(export):
    draws = random.Random(0)
    for path in export.iterdir():
        whole = path.read_bytes()
        for size in (0, draws.randrange(len(whole) - 2), len(whole) - 2):
            path.write_bytes(whole[:size])
            assert path.name in cognate("inspect", export, status=2).stderr
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("kind", "value"), [("safetensors", "nan"), ("pytorch", "inf"), ("onnx", "-inf"), ("huggingface", "nan")]
)
def test_weights_that_are_not_finite_are_not_exported(export, tmp_path, kind, value):
    tensors = safetensors.torch.load((export / "model.safetensors").read_bytes())
    tensors["encoder.norm.bias"][3] = float(value)
    safetensors.torch.save_file(tensors, export / "model.safetensors")
    log = cognate("export", export, "--format", kind, "-o", tmp_path / "out", status=2).stderr
    assert "encoder.norm.bias holds NaN or infinity; use a checkpoint from before" in log
    assert not (tmp_path / "out").exists()


def test_a_decoders_weights_may_be_huge_but_not_infinite(tmp_path, quick):
    finetune(tmp_path / "run", {**NAMES, **quick})
    cognate("export", tmp_path / "run", "-o", tmp_path / "export")
    path = tmp_path / "export" / "decoder.safetensors"
    tensors = safetensors.torch.load(path.read_bytes())
    name = min(tensors)
    for value, status in [(3e38, 0), (float("inf"), 2)]:
        tensors[name].fill_(value)
        safetensors.torch.save_file(tensors, path)
        log = cognate("export", tmp_path / "export", "-o", tmp_path / "out", status=status).stderr
    assert f"decoder/{name} holds NaN or infinity" in log
