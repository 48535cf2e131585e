"""The paper's recipe, the LSTM and each task through the CUDA branches, on the simulated device."""

import json
import re
import shutil
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from harness import (
    CARDS,
    FUNCTIONS,
    OBJECTIVES,
    ROOT,
    checkpoints,
    cognate,
    final_tensors,
    metrics,
    pretrain,
    read_rows,
    write_config,
)
from tuning import TASKS, evaluate, finetune

each_card = pytest.mark.parametrize("card", CARDS)
SIXTEEN_BITS = {"turing": {"train.precision": "fp16", "train.loss_scale": 64}, "hopper": {"train.precision": "bf16"}}
# No count depends on the width, as long as a head's is a multiple of 8.
NARROW = {"model.width": 8, "model.heads": 1, "model.feed_forward": 32}
REAL_FUNCTIONS = {"data.train": [str(Path(sysconfig.get_path("stdlib"), name)) for name in ("email", "logging")]}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    """Trains the shipped config, narrowed, on functions of Python's own library."""
    folder = tmp_path_factory.mktemp("recipe")
    cognate("tokenizer", *REAL_FUNCTIONS["data.train"], "--vocab-size", 4000, "-o", folder / "code.model")

    def train(run, settings):
        common = {"run.dir": str(run), "data.tokenizer": str(folder / "code.model"), "log.every": 1, "train.steps": 2}
        options = [
            f"--set={key}={json.dumps(value)}"
            for key, value in {**REAL_FUNCTIONS, **NARROW, **common, **settings}.items()
        ]
        cognate("pretrain", ROOT / "configs" / "contracode_transformer.yaml", *options)
        return read_rows(run / "metrics.jsonl")

    return train


@each_card
def test_a_step_makes_few_calls_and_waits(tmp_path, simulate, recipe, card):
    simulate(card)
    last = recipe(tmp_path / "run", {})[-1]
    assert last["tokens"] > 2 * 2 * 96 * 100
    assert 1 <= last["synchronisations"] <= 3
    if card == "hopper":
        assert last["attention_calls"] == 18
        assert 300 < last["device_operations"] <= 750
    else:
        assert 18 < last["attention_calls"] <= 150


def test_its_losses_are_the_cpus(tmp_path, simulate, recipe):
    simulate("hopper")
    exact = {"model.dropout": 0, "train.precision": "fp32", "optimizer.warmup_steps": 0, "train.steps": 3}
    ours, cpus = (recipe(tmp_path / device, {**exact, "run.device": device}) for device in ("cuda", "cpu"))
    assert "device_operations" not in cpus[0]
    for key in ("loss", "gradient_norm"):
        assert [line[key] for line in ours] == pytest.approx([line[key] for line in cpus], abs=1e-3)


def test_outside_attention_dropout_has_the_cpus_masks(tmp_path, simulate):
    settings = {**simulate("pascal"), "model.kind": "lstm", "model.dropout": 0.3, "train.micro_batch_tokens": 300}
    for device in ("cuda", "cpu"):
        pretrain(tmp_path / device, {**settings, "run.device": device})
    np.testing.assert_allclose(
        *(metrics(tmp_path / device, "loss", "gradient_norm") for device in ("cuda", "cpu")), rtol=1e-4
    )


def assert_resumes_exactly(whole, run):
    shutil.copytree(whole, run, symlinks=True)
    shutil.rmtree(checkpoints(run)[-1])
    assert "resuming from" in cognate("resume", run).stderr
    assert (final_tensors(run), metrics(run, "loss")) == (final_tensors(whole), metrics(whole, "loss"))


@pytest.mark.parametrize("card", SIXTEEN_BITS)
@pytest.mark.parametrize("kind", ["transformer", "lstm", "bert"])
def test_pretraining_in_sixteen_bits_resumes_and_exports(tmp_path, simulate, card, kind):
    whole, export = tmp_path / "whole", tmp_path / "export"
    schedule = {"train.steps": 6, "checkpoint.every": 1, "checkpoint.keep": 2, "train.gradient_checkpointing": 1}
    pretrain(whole, {**simulate(card), **SIXTEEN_BITS[card], **schedule, "model.kind": kind})
    assert [path.name[-1] for path in checkpoints(whole)] == ["5", "6"]
    assert_resumes_exactly(whole, tmp_path / "resumed")
    cognate("export", whole, "-o", export)
    for model, device in {whole: "cuda", export: "cpu"}.items():
        cognate("embed", model, FUNCTIONS, "--device", device, "-o", tmp_path / f"{device}.npy")
    np.testing.assert_allclose(np.load(tmp_path / "cuda.npy"), np.load(tmp_path / "cpu.npy"), atol=1e-4)


@pytest.mark.parametrize("card", SIXTEEN_BITS)
@pytest.mark.parametrize("name", TASKS)
def test_each_task_in_sixteen_bits_resumes_and_exports(tmp_path, simulate, card, name):
    whole, data = tmp_path / "whole", TASKS[name]["data.train"]
    schedule = {"train.steps": 4, "checkpoint.every": 2, "data.valid": data}
    finetune(whole, {**simulate(card), **SIXTEEN_BITS[card], **TASKS[name], **schedule})
    decoded = TASKS[name]["decoder.max_length"] if name == "translate" else 0  # back-translation waits at each token
    assert max(metrics(whole, "synchronisations")) <= (3 + 3 * decoded,)
    assert_resumes_exactly(whole, tmp_path / "resumed")
    cognate("export", whole / "best", "-o", tmp_path / "export")
    precision = "fp32" if "lstm" in name and card == "hopper" else SIXTEEN_BITS[card]["train.precision"]
    scores, last = evaluate(tmp_path / "export", data, "--precision", precision), read_rows(whole / "metrics.jsonl")[-1]
    own = {key: value for key, value in scores.items() if isinstance(value, float)}
    assert own and own == pytest.approx({key: last[f"valid_{key}"] for key in own}, abs=0.02)


WIDER = {
    "model.width": 64,
    "model.heads": 1,
    "model.layers": 3,
    "data.max_length": 400,
    "train.batch_size": 64,
    "train.steps": 2,
}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_card_that_is_really_too_small(tmp_path, simulate, objective):
    settings = {
        **simulate("hopper"),
        **OBJECTIVES[objective],
        **WIDER,
        "model.dropout": 0,
        "train.memory_budget": "11GB",
    }
    pretrain(tmp_path / "at ease", settings)
    simulate("hopper", memory=max(metrics(tmp_path / "at ease", "peak_tensor_bytes"))[0] // 2)
    assert "ran out of memory" in pretrain(tmp_path / "squeezed", settings).stderr
    np.testing.assert_allclose(
        *(metrics(tmp_path / run, "loss", "gradient_norm") for run in ("squeezed", "at ease")), rtol=1e-4
    )


@pytest.mark.parametrize("card", ["turing", "hopper"])
@pytest.mark.parametrize("kind", ["transformer", "bert"])
def test_the_estimate_for_a_token_is_close_above_the_peak(tmp_path, simulate, card, kind):
    settings = {
        **simulate(card),
        **OBJECTIVES["in_batch"],
        **WIDER,
        **REAL_FUNCTIONS,
        **SIXTEEN_BITS[card],
        "model.kind": kind,
    }
    estimates, peaks = [], []
    for tokens in (3000, 9000):
        run, own = tmp_path / str(tokens), {**settings, "train.micro_batch_tokens": tokens, "train.steps": 1}
        estimates.append(json.loads(cognate("plan", write_config(run, own), "--json").stdout)["activations_bytes"])
        pretrain(run, own)
        peaks += max(metrics(run, "peak_tensor_bytes"))
    assert 1.05 < (estimates[1] - estimates[0]) / (peaks[1] - peaks[0]) < 1.75  # a quarter is for fragmentation


def test_a_large_card_takes_a_large_batch_in_one_pass(tmp_path, simulate):
    settings = {**simulate("hopper", memory="80GB"), **OBJECTIVES["in_batch"], "train.batch_size": 1000}
    facts = json.loads(cognate("plan", write_config(tmp_path / "run", settings), "--json").stdout)
    log = pretrain(tmp_path / "run", {**settings, "train.steps": 1, "model.layers": 1}).stderr
    assert int(re.search(r"micro-batches of (\d+)", log)[1]) == facts["micro_batch_tokens"] > 100_000
    assert metrics(tmp_path / "run", "tokens")[0][0] <= facts["micro_batch_tokens"]
