"""ContraCode's checkpoints load with the outputs of stock PyTorch layers."""

import json
import os
from pathlib import Path

import pytest
import safetensors.torch
import torch

from harness import FUNCTIONS, checkpoints, cognate, metrics, pretrain, write_config
from released import CONTRACODE_TOKENIZER, assert_same, contracode_ids, contracode_model, embed, save_contracode
from tiny_tokenizers import contracode_pieces


@pytest.fixture
def pieces(tmp_path):
    return contracode_pieces(tmp_path / CONTRACODE_TOKENIZER)


def inspect(*arguments):
    return json.loads(cognate("inspect", *arguments, "--json").stdout)


@pytest.mark.parametrize(
    ("layout", "kind", "pooling", "heads", "left_out"),
    [
        ("moco", "transformer", "mean", 8, "encoder_k"),
        ("moco", "lstm", "hidden", 8, "queue"),
        ("moco", "lstm", "mean", 8, "queue_ptr"),
        ("hybrid", "transformer", "mean", 2, "mlm_head"),
        ("mlm", "transformer", "mean", 2, "head"),
        ("types", "transformer", "mean", 2, "output"),
        ("names", "lstm", "hidden", 8, "decoder"),
        ("clones", "transformer", "mean", 2, "output_weight"),
    ],
)
def test_every_kind(tmp_path, pieces, layout, kind, pooling, heads, left_out):
    model = contracode_model(layout, kind, pooling, heads)
    path = save_contracode(tmp_path / "model.pth", model, legacy=kind == "transformer", config={"n_head": 2})
    facts = inspect(path)
    assert (facts["type"], facts["kind"], facts["pooling"]) == (f"contracode {layout}", kind, pooling)
    assert left_out in facts["left_out"]
    ids = contracode_ids(pieces)
    assert 0 in ids[1]
    encoder = model.encoder_q if hasattr(model, "encoder_q") else model.encoder
    assert_same(embed(path, tmp_path), encoder(ids, pooling))
    if layout == "moco":
        assert_same(embed(path, tmp_path, "--pool", "max"), encoder(ids, "max"))
        assert_same(embed(path, tmp_path, "--pool=projection", "--encoder=key"), model.encoder_k(ids, "projection"))
    if layout == "types":
        for option, message in (("--pool=projection", "no projection head"), ("--encoder=key", "no key encoder")):
            assert message in cognate("embed", path, FUNCTIONS, "-o", tmp_path / "x.npy", option, status=2).stderr


@pytest.mark.parametrize(("legacy", "dtype"), [(True, torch.float16), (False, torch.bfloat16), (True, torch.float64)])
def test_views_of_one_storage_in_other_types(tmp_path, pieces, legacy, dtype):
    weights = {name: tensor.to(dtype) for name, tensor in contracode_model("moco").encoder_q.state_dict().items()}
    storage = torch.zeros(3 * sum(tensor.numel() for tensor in weights.values()), dtype=dtype)
    views, start = {}, 5
    for name, tensor in weights.items():
        strided = storage[start : start + 2 * tensor.numel() : 2].view(tensor.shape[::-1])
        views[f"module.encoder_q.{name}"] = strided.permute(*reversed(range(tensor.dim()))).copy_(tensor)
        start += 2 * tensor.numel()
    cognate("export", save_contracode(tmp_path / "model.pth", views, legacy=legacy), "-o", tmp_path / "export")
    exported = safetensors.torch.load_file(tmp_path / "export" / "model.safetensors")
    del weights["pos_encoder.pe"]
    torch.testing.assert_close(exported, {name: tensor.float() for name, tensor in weights.items()}, atol=0, rtol=0)


def test_a_missing_or_unfitting_tokenizer_is_named(tmp_path, trained):
    path = save_contracode(tmp_path / "model.pth", contracode_model("moco"))
    contracode_pieces(tmp_path / "small.model", 150)
    for given in ([], ["--tokenizer", tmp_path / "small.model"]):
        assert CONTRACODE_TOKENIZER in cognate("inspect", path, *given).stderr
        refusal = cognate("embed", path, FUNCTIONS, "-o", tmp_path / "x.npy", *given, status=2).stderr
        assert CONTRACODE_TOKENIZER in refusal
    assert "is not the tokenizer" in cognate("inspect", trained, *given, status=2).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda weights: weights.pop("encoder_q.encoder.layers.1.norm2.bias"), "layers.1.norm2.bias is missing"),
        (lambda weights: weights.pop("encoder_q.project_layer.0.bias"), "project_layer.0.bias is missing"),
        (lambda weights: weights.update({"encoder_q.gate": torch.ones(1)}), "no place for"),
        (lambda weights: weights.update({"encoder_q.encoder.norm.bias": torch.ones(3)}), "has shape [3]"),
        (lambda weights: weights.update({"encoder_q.encoder.norm.bias": torch.ones(16).char()}), "has type I8"),
        (lambda weights: weights.update({"encoder_q.embedding.weight": torch.ones(1).expand(10**11, 16)}), "4 bytes"),
    ],
)
def test_loading_is_strict(tmp_path, pieces, change, message):
    weights = contracode_model("moco").state_dict()
    change(weights)
    assert message in cognate("inspect", save_contracode(tmp_path / "model.pth", weights), status=2).stderr


def test_init_takes_the_weights_and_says_what_is_new(tmp_path, pieces):
    model = contracode_model("types")
    path = save_contracode(tmp_path / "model.pth", model)
    log = pretrain(tmp_path / "run", {"init": path, "optimizer.lr": 0}).stderr
    assert "new: project_layer" in log
    assert metrics(tmp_path / "run", "step") == [(1,), (2,), (3,)]
    assert_same(embed(tmp_path / "run", tmp_path)[:3], model.encoder(contracode_ids(pieces)[:3], "mean"))


def adam_after_steps(model):
    """With the state as PyTorch before 1.6 saved it: by address, and with plain counts."""
    optimizer = torch.optim.Adam(model.parameters(), lr=0)
    for _ in range(4):
        for parameter in model.parameters():
            parameter.grad = torch.randn_like(parameter) if parameter.requires_grad else None
        optimizer.step()
    old = optimizer.state_dict()
    old["state"] = {10**14 - 7 * key: {**entry, "step": 4} for key, entry in old["state"].items()}
    old["param_groups"][0]["params"] = [10**14 - 7 * key for key in old["param_groups"][0]["params"]]
    return optimizer, old


@pytest.mark.parametrize(("layout", "by_address"), [("moco", False), ("hybrid", True), ("mlm", True)])
def test_resume_goes_on_with_the_key_encoder_the_queue_and_adam(tmp_path, pieces, layout, by_address):
    model = contracode_model(layout)
    optimizer, old = adam_after_steps(model)
    path = save_contracode(tmp_path / "model.pth", model, optimizer=old if by_address else optimizer.state_dict())
    run = tmp_path / "run"
    # With these the moments hardly move, and with a rate of 0 the query encoder does not.
    still = {"optimizer.lr": 0, "optimizer.beta1": 1 - 1e-7, "optimizer.beta2": 1 - 1e-7}
    config = write_config(run, {**still, "train.steps": 6, "train.batch_size": 3})
    dropped = ("objective.",) if layout == "mlm" else ("objective.queue",)
    config.write_text("".join(line for line in config.open() if not line.startswith(dropped)))
    if layout == "moco":
        assert "--config" in cognate("resume", path, status=2).stderr
        assert "is at step 5" in cognate("resume", path, "--config", config, "--set=train.steps=5", status=2).stderr
    cognate("resume", path, "--config", config, f"--set=run.ranks={2 if layout == 'hybrid' else 1}")
    assert metrics(run, "step") == [(6,)]

    state = safetensors.torch.load_file(checkpoints(run)[-1] / "state.safetensors")
    assert state["adam.updates"] == 5
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            part, rest = name.split(".", 1)
            ours = rest if part.startswith("encoder") else f"mlm_head.{rest}"
            assert_same(state[f"adam.mean.{ours}"], optimizer.state[parameter]["exp_avg"])
            assert_same(state[f"adam.square.{ours}"], optimizer.state[parameter]["exp_avg_sq"])
    if layout != "moco":
        head = model.head if layout == "mlm" else model.mlm_head
        assert_same(*(weights["0.weight"] for weights in (load(run, "mlm_head"), head.state_dict())))
    if layout != "mlm":
        kept = [0, 1, 2, 3, 7, 8, 9]
        assert_same(state["queue.vectors"][kept], model.queue.T[kept])
        assert not torch.isclose(state["queue.vectors"][4:7], model.queue.T[4:7]).any()
        assert metrics(run, "queue_fill") == [(1,)]
        expected = 0.9 * model.encoder_k.embedding.weight + 0.1 * model.encoder_q.embedding.weight
        assert_same(load(run, "key_encoder")["embedding.weight"], expected)
    path.unlink()
    cognate("resume", run, "--set", "train.steps=7")


def load(run, module):
    return safetensors.torch.load_file(checkpoints(run)[-1] / f"{module}.safetensors")


@pytest.mark.parametrize(
    ("layout", "settings", "message"),
    [
        ("types", {}, "use init"),
        ("moco", {}, "no Adam state"),
        ("moco", {"objective.queue": 11}, "has 10"),
        ("moco", {"objective.kind": "hybrid"}, "has moco"),
    ],
)
def test_what_cannot_be_resumed(tmp_path, pieces, layout, settings, message):
    path = save_contracode(tmp_path / "model.pth", contracode_model(layout))
    config = write_config(tmp_path / "run", {"train.steps": 9, **settings})
    assert message in cognate("resume", path, "--config", config, status=2).stderr


@pytest.mark.skipif("CONTRACODE_FILES" not in os.environ, reason="CONTRACODE_FILES names no folder")
def test_checkpoints_of_contracodes_own_classes(tmp_path):
    """The folder holds them, their tokenizer, and an expected.json with their outputs for its `programs`."""
    folder = Path(os.environ["CONTRACODE_FILES"])
    expected = json.loads((folder / "expected.json").read_text())
    texts = [program["code"] for program in expected["programs"]]
    for path in folder.glob("*.pth"):
        assert embed(path, tmp_path, texts=texts).isfinite().all()
        for pooling in expected[path.name][0].keys() & {"mean", "max", "hidden", "projection"}:
            ours = embed(path, tmp_path, "--pool", pooling, texts=texts)
            theirs = torch.tensor([outputs[pooling] for outputs in expected[path.name]])
            print(path.name, pooling, (ours - theirs).abs().max())
            assert_same(ours, theirs)
