"""Limits come before work, and defaults suit the run's length."""

import json
import re
import resource

import pytest
import yaml

from harness import FUNCTIONS, cognate, metrics, pretrain, run_measured, write_config, write_rows

MB = 10**6
AUTO = {"objective.queue": None, "optimizer.warmup_steps": None}


def dense_source(size, tag=""):
    pattern = "function f{0}{1}(a, b) {{\n  return a[{0}] + g(b, {0}).c;\n}}\n"
    return "".join(pattern.format(n, tag) for n in range(size // len(pattern.format(10_000, tag))))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (",", 1),
        ("{a: 1},", 1),
        ("run: {seed: 1}\n---\n[a],\n", 3),
        ("a: &a " + "x" * MB + "\ndata: {train: [" + "*a, " * 3000 + "]}", 2),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), 16),
        ("\ndata: {train: [" + "a," * MB + "]}", 2),
    ],
    ids=["comma", "after a map", "in a later document", "long alias", "nested aliases", "long list"],
)
def test_endless_yaml_is_refused_with_its_line(tmp_path, text, line):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))

    (tmp_path / "run.yaml").write_text(text)
    assert f"run.yaml:{line}: " in cognate("plan", tmp_path / "run.yaml", status=2, preexec_fn=cap_memory).stderr


def test_ordinary_aliases_work(tmp_path, quick):
    text = f"data: {{train: &rows [{FUNCTIONS}], valid: *rows, tokenizer: {quick['data.tokenizer']}}}"
    (tmp_path / "run.yaml").write_text(text)
    assert json.loads(cognate("plan", tmp_path / "run.yaml", "--json").stdout)["examples"] > 10


@pytest.mark.parametrize("form", ["folder", "valid", "content"])
def test_large_source_files_are_refused_before_they_are_parsed(tmp_path, quick, form):
    (tmp_path / "src").mkdir()
    for name in "abc":
        (tmp_path / "src" / f"{name}.js").write_text(dense_source(4 * MB, name))
    rows = write_rows(tmp_path / "files.jsonl", [{"content": dense_source(4 * MB), "path": "a.js"}])
    key = "data.valid" if form == "valid" else "data.train"
    settings = {**quick, key: rows if form == "content" else tmp_path / "src", "train.memory_budget": "200MB"}
    done, peak = run_measured("pretrain", write_config(tmp_path / "run", settings))
    assert done.returncode == 2 and peak <= 200 * MB
    assert re.search(r"(\.js|files\.jsonl:1): reading these .* raise train.memory_budget", done.stderr)


@pytest.mark.parametrize("size", [MB // 2, MB], ids=["read first", "read alongside"])
def test_the_estimate_covers_parsing(tmp_path, quick, size):
    (tmp_path / "a.js").write_text(dense_source(size))
    config = write_config(tmp_path / "run", {**quick, "data.train": tmp_path / "a.js"})
    done, peak = run_measured("pretrain", config)
    assert done.returncode == 0 and peak <= json.loads(cognate("plan", config, "--json").stdout)["peak_bytes"]


def test_comments_and_strings_take_little_of_the_budget(tmp_path, quick):
    prose = "Some words, (and marks); it's long.\n" * 20_000
    (tmp_path / "a.js").write_text(f"/* {prose} */ function f() {{ return 1; }}")
    (tmp_path / "b.py").write_text(f'TEXT = """{prose}"""\ndef f(): return 1')
    settings = {**quick, "data.train": tmp_path, "train.memory_budget": "200MB"}
    done, peak = run_measured("pretrain", write_config(tmp_path / "run", settings))
    assert done.returncode == 0 and peak <= 200 * MB, done.stderr


@pytest.mark.parametrize("key", ["data.valid", "data.train"])
def test_rows_of_megabytes_keep_the_budget(tmp_path, quick, key):
    rows = write_rows(tmp_path / "large.jsonl", [{"code": dense_source(3_400_000, tag)} for tag in "ab"])
    settings = {**quick, key: rows, "train.memory_budget": "220MB", "train.steps": 1, "train.batch_size": 2}
    done, peak = run_measured("pretrain", write_config(tmp_path / "run", settings))
    assert done.returncode == 0 and peak <= 220 * MB, done.stderr


def test_a_tokenizer_that_would_not_fit_is_never_trained(tmp_path):
    rows = [{"code": "".join(f"let name{row}x{n} = other({row * n});\n" for n in range(40))} for row in range(4000)]
    settings = {"data.train": write_rows(tmp_path / "rows.jsonl", rows), "data.vocab_size": 16_000}
    done, peak = run_measured("pretrain", write_config(tmp_path / "run", {**settings, "train.memory_budget": "200MB"}))
    assert done.returncode == 2 and peak <= 200 * MB
    assert "lower data.vocab_size" in done.stderr and "training a tokenizer on" not in done.stderr


@pytest.mark.parametrize(
    "length",
    [
        {"train.steps": 30},
        {"train.steps": None, "train.epochs": 30},
        {"train.steps": 30, "train.batch_size": None, "train.batch_tokens": 2000},
    ],
)
def test_a_short_run_warms_up_and_fills_its_queue(tmp_path, quick, length):
    run = tmp_path / "run"
    assert "warning" not in pretrain(run, {**quick, **AUTO, **length}).stderr
    rates, fills = zip(*metrics(run, "lr", "queue_fill"), strict=True)
    assert rates.index(1e-3) + 1 == len(rates) // 5 and fills[len(fills) // 2] == 1
    chosen = yaml.safe_load((run / "config.yaml").read_text())
    cognate("resume", run, f"--set=train.steps={len(rates) + 10}")
    kept = yaml.safe_load((run / "config.yaml").read_text())
    assert (kept["objective"], kept["optimizer"]) == (chosen["objective"], chosen["optimizer"])


def test_a_long_run_keeps_the_papers_settings(tmp_path, quick):
    settings = {**quick, **AUTO, "train.steps": 25_000, "train.batch_size": None, "data.valid": FUNCTIONS}
    pretrain(tmp_path / "run", {**settings, "optimizer.lr": 0, "validation.every": 1, "validation.patience": 1})
    chosen = yaml.safe_load((tmp_path / "run" / "config.yaml").read_text())
    assert (chosen["objective"]["queue"], chosen["optimizer"]["warmup_steps"]) == (107_520, 5000)


def test_counts_read_as_english(tmp_path, quick):
    one = {"model.layers": 1, "run.threads": 1, "train.steps": None, "train.epochs": 2}
    log = pretrain(tmp_path / "run", {**quick, **one}).stderr
    assert "of 1 layer," in log and "1 thread\n" in log and "are 2 epochs" in log
