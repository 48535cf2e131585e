"""Adapters on a frozen base."""

import json
import shutil

import peft
import pytest
import safetensors.torch
import torch

from harness import IN_BATCH, checkpoints, cognate, final_tensors, has_precision, metrics, pretrain, probe, write_config
from released import assert_same, embed, mean_states
from rotary_models import rotary_model
from tuning import NAMES, TASKS, finetune


def adapted(folder, kind="qwen3", bf16=False, **lora):
    """The base as transformers has it, its tokenizer, and the settings of a run."""
    model, library = rotary_model(folder / "base", kind)
    if bf16:
        model.bfloat16().save_pretrained(folder / "base")
        model = type(model).from_pretrained(folder / "base", dtype=torch.float32)
    settings = {"init": folder / "base", "model.width": None, "model.layers": None, "lora": {"rank": 4, **lora}}
    return model, library, settings


def tensors(checkpoint, file="model"):
    return safetensors.torch.load_file(checkpoint / f"{file}.safetensors")


@pytest.mark.parametrize(("kind", "bf16"), [("qwen2", False), ("modernbert", True)])
def test_a_step_has_the_gradients_of_peft(tmp_path, device, kind, bf16):
    model, _, settings = adapted(tmp_path, kind, bf16, alpha=6)
    run = tmp_path / "run"
    settings |= {**device, **IN_BATCH, "data.tokenizer": None, "model.projection": 0, "objective.temperature": 0.5}
    pretrain(run, {**settings, "optimizer.lr": 0.03, "optimizer.beta1": 0, "train.steps": 2, "checkpoint.every": 1})
    first, second = checkpoints(run)
    cognate("export", first, "--format", "peft", "-o", tmp_path / "adapter")
    theirs = peft.PeftModel.from_pretrained(model, tmp_path / "adapter", is_trainable=True).eval()
    pairs = [
        example["views"]
        for example in probe("batch", write_config(tmp_path / "cpu", {**settings, "run.device": "cpu"}), 2)
    ]
    states = [theirs(torch.tensor([view])).last_hidden_state.mean(1) for pair in pairs for view in pair]
    vectors = torch.nn.functional.normalize(torch.cat(states))
    scores, answers = vectors[::2] @ vectors[1::2].T / 0.5, torch.arange(len(pairs))
    (sum(torch.nn.functional.cross_entropy(side, answers) for side in (scores, scores.T)) / 2).backward()
    expected = {
        name.replace("base_model.model.", "adam.mean.").replace(".default", ""): parameter.grad
        for name, parameter in theirs.named_parameters()
        if parameter.requires_grad
    }
    ours = {name: mean for name, mean in tensors(second, "state").items() if name.startswith("adam.mean.")}
    torch.testing.assert_close(ours, expected, atol=2e-5, rtol=1e-3)


def test_moco_shares_one_base_and_saves_only_adapters(tmp_path):
    model, _, settings = adapted(tmp_path, bf16=True)
    plan = json.loads(cognate("plan", write_config(tmp_path / "run", settings), "--json").stdout)
    pretrain(tmp_path / "run", {**settings, "optimizer.lr": 0.03})
    for file in ("model", "key_encoder"):
        assert all(
            "lora_" in name or "project_layer" in name for name in tensors(checkpoints(tmp_path / "run")[-1], file)
        )
    base = sum(parameter.numel() * (2 if parameter.dim() == 2 else 4) for parameter in model.parameters())
    assert plan["weights_bytes"] == base + 2 * plan["gradients_bytes"]
    query, key = (embed(tmp_path / "run", tmp_path, "--encoder", which) for which in ("query", "key"))
    start = embed(tmp_path / "base", tmp_path)
    assert 0 < (key[0] - start[0]).norm() < (query[0] - start[0]).norm()


def test_a_base_in_fp32_is_merged_as_it_was_rounded_for_training(tmp_path):
    model, library, settings = adapted(tmp_path, base_precision="bf16")
    pretrain(tmp_path / "run", {**settings, "optimizer.lr": 0, "data.max_length": 200})
    for parameter in model.parameters():
        parameter.data = parameter.bfloat16().float() if parameter.dim() == 2 else parameter.data
    assert_same(embed(tmp_path / "run", tmp_path), mean_states(model, library))


@pytest.mark.parametrize("precision", ["fp32", "mixed"])
def test_resume_is_exact_on_two_ranks(tmp_path, device, precision):
    whole, run = tmp_path / "whole", tmp_path / "run"
    settings = {**adapted(tmp_path, bf16=True)[2], **device, "data.tokenizer": None, "run.ranks": 2, "run.threads": 1}
    if precision == "mixed":
        settings |= (
            {"train.precision": "bf16"}
            if has_precision(device, "bf16")
            else {"train.precision": "fp16", "train.loss_scale": 8}
        )
    pretrain(whole, {**settings, "train.steps": 4, "checkpoint.every": 2, "train.gradient_checkpointing": 2})
    shutil.copytree(whole, run, symlinks=True)
    shutil.rmtree(checkpoints(run)[-1])
    cognate("resume", run)
    assert final_tensors(run) == final_tensors(whole)
    assert metrics(run, "gradient_norm")[-1][0] > 0


@pytest.mark.parametrize("name", ["clones", "twin", "cross", "types", "names"])
def test_each_task_trains_its_head_beside_the_adapters(tmp_path, name):
    finetune(tmp_path / "run", {**TASKS[name], **adapted(tmp_path, "modernbert")[2], "optimizer.lr": 0.03})
    cognate("export", tmp_path / "run", "-o", tmp_path / "merged")
    scores = [
        cognate("evaluate", tmp_path / model, "--data", TASKS[name]["data.train"]).stdout for model in ("run", "merged")
    ]
    assert scores[0] == scores[1]
    assert not any("lora_" in name for name in tensors(tmp_path / "merged"))


def test_a_base_that_is_gone_or_changed_is_named(tmp_path):
    model, _, settings = adapted(tmp_path)
    pretrain(tmp_path / "run", settings)
    assert "merge them" in pretrain(tmp_path / "again", {**settings, "init": tmp_path / "run"}, status=2).stderr
    (tmp_path / "base").rename(tmp_path / "moved")
    assert "base, which is gone" in cognate("inspect", tmp_path / "run", status=2).stderr
    (tmp_path / "base").symlink_to(tmp_path / "moved")
    assert json.loads(cognate("inspect", tmp_path / "run", "--json").stdout)["lora_rank"] == 4
    model.norm.weight.data[0] += 1
    model.save_pretrained(tmp_path / "base")
    assert "for other weights" in cognate("resume", tmp_path / "run", "--set", "train.steps=4", status=2).stderr


def test_refusals(tmp_path, trained):
    settings = adapted(tmp_path, "modernbert", bf16=True)[2]
    for changes, message in [
        ({"lora.rank": 2}, "would keep random weights"),
        ({"lora.alpha": 2}, "when lora.rank is 0"),
        ({"lora.rank": 2, "init": trained}, "a transformer takes no adapters"),
        ({**settings, **NAMES}, "set lora.base_precision to fp32"),
        ({**settings, **NAMES, "task.freeze_encoder": True}, "does not apply to a frozen encoder"),
    ]:
        assert message in finetune(tmp_path / "run", changes, status=2).stderr
