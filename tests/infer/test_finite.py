"""Vectors that are not finite are an error in every command."""

import pytest
import safetensors.torch

from harness import FUNCTIONS, SOURCE, VARIANTS, checkpoints, cognate, pretrain
from tuning import DOCSTRINGS, TASKS, TRACE, finetune


def ruined_export(run, folder, file="model"):
    """Its weights are finite, as they are after one huge update."""
    cognate("export", run, "-o", folder)
    path = folder / f"{file}.safetensors"
    safetensors.torch.save_file({name: 1e20 * one for name, one in safetensors.torch.load_file(path).items()}, path)
    return folder


def test_every_command_refuses_them(tmp_path, trained, device):
    model, out = ruined_export(trained, tmp_path / "model"), tmp_path / "out"
    for command in [
        ["embed", model, FUNCTIONS, "-o", out],
        ["search", model, SOURCE, "--text", "sum"],
        ["clones", model, SOURCE],
        ["evaluate", model, "--task=clones", "--data", VARIANTS, "--predictions", out],
        ["evaluate", model, "--task=trace", "--data", TRACE],
        ["predict", model, DOCSTRINGS, "--task=search"],
    ]:
        done = cognate(*command, "--device", device["run.device"], status=2)
        assert "not finite" in done.stderr and not done.stdout and not out.exists()
    assert "not finite" in cognate("export", model, "-o", out, status=2).stderr


@pytest.mark.parametrize(("name", "head"), [("names", "decoder"), ("types", "type_head"), ("siamese", "link_head")])
def test_so_do_heads_and_decoders(tmp_path, quick, name, head):
    finetune(tmp_path / "run", {**quick, **TASKS[name]})
    for file in ("model", head):
        model = ruined_export(tmp_path / "run", tmp_path / file, file)
        assert "not finite" in cognate("predict", model, TASKS[name]["data.train"], status=2).stderr


@pytest.mark.parametrize("validation", [{}, {"data.valid": FUNCTIONS}])
def test_training_stops_with_the_last_good_checkpoint(tmp_path, device, validation):
    run = tmp_path / "run"
    pretrain(run, {**device, **validation, "checkpoint.keep": 1})
    good = checkpoints(run)
    log = cognate("resume", run, "--set=optimizer.lr=1e10", "--set=train.steps=4", status=1).stderr
    assert "diverged by step 4" in log and checkpoints(run) == good
    cognate("embed", run, FUNCTIONS, "-o", tmp_path / "vectors.npy")
