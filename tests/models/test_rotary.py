"""ModernBERT, NomicBERT, Llama and the Qwens against transformers, and in the training loop."""

import json
import os
import re
import shutil

import pytest
import safetensors.torch
import torch
import transformers
from sentence_transformers import SentenceTransformer

from harness import (
    MLM,
    checkpoints,
    cognate,
    final_tensors,
    has_precision,
    metrics,
    pretrain,
    probe,
    run_measured,
    write_config,
    write_rows,
)
from released import TEXTS, assert_same, edit, embed, mean_states
from rotary_models import KINDS, random_shape, rotary_model

SEED = int(os.environ.get("COGNATE_TEST_SEED", 0))
each_kind = pytest.mark.parametrize("kind", KINDS)


def from_scratch(kind):
    own = {"modernbert": {"model.window": 5, "model.layer_pattern": "wg"}, "nomic_bert": {}}.get(
        kind, {"model.key_heads": 1}
    )
    return {"model.kind": kind, "model.heads": 2, **own}


@each_kind
@pytest.mark.parametrize("seed", range(SEED, SEED + 4))
def test_outputs_and_gradients(tmp_path, kind, seed):
    model, library = rotary_model(tmp_path / "model", kind, shape=random_shape(kind, seed))
    rows = write_rows(tmp_path / "rows", [{"code": text} for text in TEXTS])
    probe("gradients", tmp_path / "model", rows, "mean", tmp_path / "out")
    ours = safetensors.torch.load_file(tmp_path / "out")
    model.get_input_embeddings().padding_idx = None  # which would keep a gradient from its row
    expected = mean_states(model, library)
    expected.sin().sum().backward()
    assert_same(ours.pop("output"), expected)
    for parameter in model.parameters():  # saved as weights, they get the names and the layout of the file
        parameter.data = parameter.grad
    model.save_pretrained(tmp_path / "gradients")
    theirs = safetensors.torch.load_file(tmp_path / "gradients" / "model.safetensors")
    assert ours.keys() == theirs.keys()
    for name, gradient in theirs.items():
        assert (ours[name] - gradient).abs().max() <= 2e-4 * max(1, gradient.abs().max()), name


@pytest.mark.parametrize(
    ("kind", "head"), [("modernbert", "ForMaskedLM"), ("qwen3", "ForCausalLM"), ("llama", "Model")]
)
def test_shards_in_bf16_get_the_pooling_of_sentence_transformers(tmp_path, kind, head):
    model, _ = rotary_model(tmp_path, kind, head)
    (tmp_path / "model.safetensors").unlink()
    model.bfloat16().save_pretrained(tmp_path, max_shard_size="9KB")
    theirs = SentenceTransformer(str(tmp_path), device="cpu", model_kwargs={"dtype": torch.float32})
    assert_same(embed(tmp_path, tmp_path), theirs.encode(TEXTS))


def test_older_configs(tmp_path):
    """As ModernBERT-base and CodeRankEmbed are released."""
    for kind in ("modernbert", "nomic_bert"):
        folder = tmp_path / kind
        rotary_model(folder, kind)
        path = folder / "config.json"
        config = json.loads(path.read_text())
        if kind == "modernbert":
            del config["rope_parameters"], config["layer_types"]
            path.write_text(json.dumps({**config, "global_rope_theta": 50, "local_rope_theta": 7}))
        else:
            edit(path, rope_parameters={"rope_type": "default", "rope_theta": 50})
        library = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
        library.enable_truncation(config["max_position_embeddings"])
        expected = mean_states(transformers.AutoModel.from_pretrained(folder), library)
        if kind == "nomic_bert":
            shape = {"n_embd": 32, "n_layer": 3, "n_head": 4, "n_inner": 40, "n_positions": 200, "rotary_emb_base": 50}
            switches = {"activation_function": "swiglu", "prenorm": False, "rotary_emb_fraction": 1.0}
            path.write_text(json.dumps({"model_type": kind, "auto_map": {"AutoModel": "x.Y"}, **shape, **switches}))
        assert_same(embed(folder, tmp_path), expected)
        assert_same(embed(folder / "model.safetensors", tmp_path), expected)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("llama", {"rope_scaling": {"rope_type": "llama3"}, "auto_map": {"a": "b"}, "partial_rotary_factor": 0.5}),
        ("qwen2", {"use_sliding_window": True, "quantization_config": {"bits": 4}}),
        (
            "nomic_bert",
            {"prenorm": True, "rotary_emb_interleaved": True, "rotary_emb_fraction": 0.5, "moe_every_n_layers": 2},
        ),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(tmp_path, kind, settings):
    rotary_model(tmp_path, kind)
    original = (tmp_path / "config.json").read_text()
    for key, value in settings.items():
        edit(tmp_path / "config.json", **{key: value})
        assert key.replace("rope_scaling", "llama3") in cognate("inspect", tmp_path, status=2).stderr
        (tmp_path / "config.json").write_text(original)


@each_kind
def test_a_step_is_the_same_on_every_device_however_it_is_split(tmp_path, device, kind):
    settings = {**device, **from_scratch(kind), "model.dropout": 0, "optimizer.lr": 2e-4, "run.threads": 1}
    pretrain(tmp_path / "plain", {**settings, "run.device": "cpu"})
    split = {"run.ranks": 2, "train.micro_batch_tokens": 150, "train.gradient_checkpointing": True}
    mixed = {"train.precision": "bf16" if has_precision(device, "bf16") else "fp16"}
    for name, changes, tolerance in [("split", split, 1e-3), ("mixed", mixed, 0.05)]:
        pretrain(
            tmp_path / name, {**settings, **changes, **({"train.loss_scale": 8} if "fp16" in changes.values() else {})}
        )
        figures = (torch.tensor(metrics(tmp_path / run, "loss", "gradient_norm")) for run in (name, "plain"))
        torch.testing.assert_close(*figures, atol=tolerance, rtol=tolerance)


@each_kind
def test_resume_is_exact_with_dropout(tmp_path, device, kind):
    whole, run = tmp_path / "whole", tmp_path / "run"
    pretrain(
        whole, {**device, **from_scratch(kind), "objective.kind": "hybrid", "train.steps": 4, "checkpoint.every": 2}
    )
    shutil.copytree(whole, run, symlinks=True)
    shutil.rmtree(checkpoints(run)[-1])
    cognate("resume", run)
    assert final_tensors(run) == final_tensors(whole)


@pytest.mark.parametrize("kind", ["modernbert", "qwen3"])
def test_the_smallest_budget_is_kept(tmp_path, quick, kind):
    settings = {**quick, **from_scratch(kind), "model.width": 192, "model.layers": 4, "data.max_length": 512}
    refused = pretrain(tmp_path / "none", {**settings, "train.memory_budget": "50MB"}, status=2).stderr
    smallest = int(re.search(r"smallest budget that would do is (\d+)MB", refused)[1])
    done, peak = run_measured(
        "pretrain", write_config(tmp_path / "run", {**settings, "train.memory_budget": f"{smallest}MB"})
    )
    assert done.returncode == 0 and "ran out of memory" not in done.stderr
    assert 0.75 * smallest <= peak / 10**6 <= smallest


def test_modernberts_masked_head_is_loaded(tmp_path):
    model, _ = rotary_model(tmp_path / "base", "modernbert", "ForMaskedLM")
    settings = {**MLM, "init": tmp_path / "base", "model.width": None, "model.layers": None, "train.steps": 1}
    assert "new: nothing" in pretrain(tmp_path / "run", settings).stderr
    losses = []
    for example in probe("batch", tmp_path / "run.yaml", 1):
        places, targets = torch.tensor(example["targets"], dtype=torch.long).view(-1, 2).T
        logits = model(torch.tensor(example["views"])).logits[0, places]
        losses.append(torch.nn.functional.cross_entropy(logits, targets, reduction="none"))
    assert metrics(tmp_path / "run", "loss")[0][0] == pytest.approx(torch.cat(losses).mean().item(), abs=1e-4)


def test_an_empty_text_has_a_vector_without_markers(tmp_path):
    rotary_model(tmp_path, "llama")
    empty, filler = probe("embed", tmp_path, "", "<pad>")[0]
    assert_same(empty, filler)
