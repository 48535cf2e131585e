import contextlib
import gzip
import json
import os
import pty
import re
import shutil
import subprocess

import pytest

from harness import (
    BIN,
    FUNCTIONS,
    IN_BATCH,
    ROOT,
    SOURCE,
    VARIANTS,
    checkpoints,
    cognate,
    final_tensors,
    metrics,
    pretrain,
    read_rows,
    shipped_configs,
    write_config,
)


def test_it_learns_and_reports_held_out_retrieval(tmp_path):
    settings = {
        "data.valid": SOURCE,
        "data.subword_alpha": 0,
        "model.width": 32,
        "model.dropout": 0,
        "model.pooling": "max",
        "objective.temperature": 0.15,
        "objective.queue": 24,
        "objective.momentum": 0.99,
        "optimizer.lr": 2e-3,
        "train.steps": 150,
        "validation.every": 100,
    }
    done = pretrain(tmp_path / "run", settings)
    losses = [loss for (loss,) in metrics(tmp_path / "run", "loss")]
    assert sum(losses[-20:]) < 0.85 * sum(losses[5:25])
    before, after = map(float, re.findall(r"retrieval \w+: +top1 ([\d.]+), tfidf_top1", done.stdout))
    assert after > before + 0.1
    assert [line["step"] for line in read_rows(tmp_path / "run" / "metrics.jsonl") if "valid_top1" in line] == [
        100,
        150,
    ]
    line = r"step 150/150  epoch 44  loss \S+  accuracy \d+%  queue 100%  \d+ tokens/s  \S+ GFLOP/s"
    line += r"  data wait \d+%  memory \S+ GB"
    assert re.search(line + r"  \S+ left", done.stderr)
    assert re.search(r"[1-9]\d* of 2100 views were truncated at 96 tokens", done.stderr)
    assert re.search(r"transforms fired/tried: .*rename_variables [1-9]", done.stderr)
    assert re.search(r"speed is limited by .* \(compute \d+%, data \d+%, communication 0%, .*\); \w+", done.stderr)
    assert "\r" not in done.stderr


def test_a_terminal_gets_a_bar(tmp_path):
    ours, theirs = pty.openpty()
    command = [BIN / "cognate", "pretrain", write_config(tmp_path / "run")]
    shown = b""
    with subprocess.Popen(command, stderr=theirs, stdout=subprocess.DEVNULL, env={"TERM": "xterm"}) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux ends a terminal's output
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert process.returncode == 0
    assert re.search(rb"\[#+ +\] 1/3 ep 1 loss \S+ acc \d+% \S+ tok/s wait \d+% \S+GB \S+ left\r\x1b\[K", shown)


def test_the_resolved_config_repeats_the_run(tmp_path, trained):
    assert "feed_forward: 64" in (trained / "config.yaml").read_text()
    cognate("pretrain", trained / "config.yaml", "--set", f"run.dir={tmp_path}")
    assert final_tensors(tmp_path) == final_tensors(trained)
    pretrain(tmp_path / "other", {"run.seed": 1})
    assert final_tensors(tmp_path / "other") != final_tensors(trained)


def test_epochs_use_each_example_that_often(tmp_path):
    run = tmp_path / "run"
    pretrain(run, {"train.steps": None, "train.epochs": 2, "checkpoint.every": 3, "checkpoint.keep": 2, "log.every": 4})
    assert metrics(run, "step", "epoch") == [(4, 2), (7, 2)]
    assert [path.name for path in checkpoints(run)] == ["step-00000006", "step-00000007"]
    assert json.loads((checkpoints(run)[-1] / "progress.json").read_text())["position"] == 48


def test_batches_in_tokens_have_that_mean_and_resume_exactly(tmp_path, quick):
    settings = {**quick, "train.batch_size": None, "train.batch_tokens": 700, "data.max_length": 512}
    settings |= {"train.steps": None, "train.epochs": 10, "checkpoint.every": 7, "checkpoint.keep": 99}
    run = tmp_path / "run"
    log = pretrain(run, settings).stderr
    steps, tokens = metrics(run, "step", "tokens")[-1]
    assert tokens / steps == pytest.approx(700, rel=0.1)
    assert json.loads((checkpoints(run)[-1] / "progress.json").read_text())["position"] == 240
    assert re.search(rf"an epoch is \S+ steps, so {steps} steps are 10 epochs", log)
    whole = final_tensors(run)
    for later in checkpoints(run)[1:]:
        shutil.rmtree(later)
    cognate("resume", run)
    assert final_tensors(run) == whole


def test_config_problems_come_together_before_anything_is_made(tmp_path):
    (tmp_path / "run.yaml").write_text(
        "run: {dir: out}\ndata: {train: [no.jsonl]}\nmodel:\n  heads: 7\n  layer: 2\naugment: {renam_variables: 1}\n"
    )
    lines = cognate("pretrain", "run.yaml", "--set", "optimizer.lr=fast", status=2, cwd=tmp_path).stderr.splitlines()
    assert lines[0].startswith("error: run.yaml:2: data.train names")
    assert lines[1:] == [
        "run.yaml:4: model.heads is 7, which does not divide model.width (512); try 8",
        "run.yaml:5: unknown key model.layer; did you mean model.layers?",
        "run.yaml:6: unknown key augment.renam_variables; did you mean augment.rename_variables?",
        "--set optimizer.lr=fast: optimizer.lr is fast; it takes a number of at least 0",
    ]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "setting",
    [
        {"run.device": "tpu"},
        {"run.attention": "efficient"},
        {"train.loss_scale": 8},
        {"validation.patience": 2},
        {"train.memory_budget": 11},
        {**IN_BATCH, "train.batch_size": 1},
        {"objective.kind": "in_batch"},
        {"train.batch_tokens": 500},
        {"model.kind": "lstm", "model.heads": 2},
        {"model.pooling": "hidden"},
    ],
)
def test_no_setting_is_ignored(tmp_path, setting):
    assert list(setting)[-1] in pretrain(tmp_path / "run", setting, status=2).stderr


def test_a_bad_corpus_says_why_and_leaves_the_folder_usable(tmp_path):
    corpus, run = tmp_path / "corpus.jsonl.gz", tmp_path / "run"
    good = FUNCTIONS.read_bytes()
    for content, reason in [
        (b"", "is empty"),
        (gzip.compress(good)[:-20], "truncated"),
        (b"{\n" * 30 + good, "mostly"),
    ]:
        corpus.write_bytes(content)
        assert reason in pretrain(run, {"data.train": corpus}, status=2).stderr
    corpus.write_bytes(gzip.compress(good + b"{\n" + VARIANTS.read_bytes()))
    log = pretrain(run, {"data.train": corpus}).stderr
    assert "corpus.jsonl.gz:25: not one valid JSON value" in log
    assert "32 examples; 1 broken" in log


def test_init_takes_weights_and_tokenizer_and_starts_at_step_zero(tmp_path, trained):
    run = tmp_path / "run"
    pretrain(run, {"init": trained, "model.width": None, "data.train": VARIANTS, "optimizer.lr": 0, "train.steps": 1})
    assert metrics(run, "step") == [(1,)]
    assert final_tensors(run)["model.safetensors"] == final_tensors(trained)["model.safetensors"]

    cognate("tokenizer", SOURCE, "--vocab-size", 500, "-o", tmp_path / "other.model")
    clash = {"init": trained, "model.width": 32, "data.tokenizer": tmp_path / "other.model"}
    refused = pretrain(tmp_path / "clash", clash, status=2).stderr
    assert "model.width is 32, but the model in init has 16" in refused
    assert "not the tokenizer that the model in init was trained with" in refused


def test_a_diverging_run_stops_with_its_checkpoints_intact(tmp_path):
    run = tmp_path / "run"
    assert "lower optimizer.lr" in pretrain(run, {"optimizer.lr": 1e30, "checkpoint.every": 1}, status=1).stderr
    assert "checkpoint" in cognate("inspect", run).stdout


def test_the_checkpoint_before_a_ruinous_update_is_kept(tmp_path, trained):
    run = shutil.copytree(trained, tmp_path / "run")
    resume = ["resume", run, "--set=checkpoint.keep=1", "--set=checkpoint.every=1", "--set=train.steps=9"]
    cognate(*resume, "--set=optimizer.lr=1e12", status=1)
    assert [path.name for path in checkpoints(run)] == ["step-00000003"]
    cognate(*resume, "--set=optimizer.lr=1e-3")
    assert len(checkpoints(run)) == 1


@pytest.mark.parametrize("ranks", [1, 2])
def test_early_stopping_keeps_its_count_through_a_resume(tmp_path, quick, ranks):
    run = tmp_path / "run"
    flat = {"optimizer.lr": 0, "data.valid": SOURCE, "validation.every": 2, "validation.patience": 3, "train.steps": 4}
    pretrain(run, {**quick, **flat, "run.ranks": ranks, "run.threads": 1})
    assert "stopped early" in cognate("resume", run, "--set=train.steps=100").stderr
    assert checkpoints(run)[-1].name == "step-00000008"
    assert "validation.patience=N" in cognate("resume", run).stderr


@pytest.mark.parametrize("config", shipped_configs(finetuning=False))
def test_each_shipped_config_runs(tmp_path, config):
    small = [f"run.dir={tmp_path}", "train.steps=2", "train.batch_size=2", "data.max_length=16", "model.width=32"]
    small += ["run.device=cpu", "train.precision=fp32", "train.memory_budget=auto"]
    cognate("pretrain", f"configs/{config}", *(f"--set={setting}" for setting in small), cwd=ROOT)
    assert metrics(tmp_path, "step")[-1] == (2,)


def test_the_reference_page_is_current():
    assert cognate("options").stdout in (ROOT / "docs" / "config.md").read_text()


def test_a_profile_holds_five_steps(tmp_path, quick):
    pretrain(tmp_path / "run", {**quick, "train.steps": 8, "log.profile": 2})
    events = json.loads((tmp_path / "run" / "profile.json").read_text())["traceEvents"]
    assert sum(event.get("name") == "aten::_fused_adam_" for event in events) == 5
