"""A run removes only what it made, and never reads it as a corpus."""

import shutil
import subprocess

import pytest

from harness import FUNCTIONS, SOURCE, VARIANTS, checkpoints, cognate, contents, metrics, pretrain, write_config
from tuning import CLONES, finetune

BEST_IS_FIRST = {**CLONES, "data.valid": VARIANTS, "optimizer.lr": 0, "validation.every": 1, "checkpoint.keep": 1}


def write(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("the user's")
    return path


@pytest.mark.parametrize("name", ["samples.json", "best", "best/a", "corpus-cache/a", "profile.json", "config.yaml"])
def test_a_users_file_in_the_way_is_named(tmp_path, quick, name):
    run = tmp_path / "run"
    own = write(run / name)
    refused = finetune(run, {**quick, **BEST_IS_FIRST, "log.profile": 1}, status=2).stderr
    assert f"{run / name.split('/')[0]} exists, and the run would replace it" in refused
    assert contents(run) == {own: b"the user's"}
    assert "is not a run folder" in cognate("resume", run, status=2).stderr


def test_files_added_later_outlast_the_run(tmp_path, quick):
    run = tmp_path / "run"
    finetune(run, {**quick, **BEST_IS_FIRST})
    (run / "best").unlink()
    own = [write(path) for path in (run / "best", run / "corpus-cache" / "a", checkpoints(run)[-1] / "notes.txt")]
    cognate("resume", run, "--set=train.steps=6")
    own.append(write(run / "profile.json"))
    cognate("resume", run, "--set=train.steps=9", "--set=log.profile=7", status=2)
    assert [path.read_text() for path in own] == ["the user's"] * 4
    assert [path.name for path in (run / "corpus-cache").iterdir()] == ["a"]


def test_the_best_checkpoint_outlasts_its_validation(tmp_path, quick):
    run = tmp_path / "run"
    finetune(run, {**quick, **BEST_IS_FIRST})
    for steps in (5, 7):
        cognate("resume", run, "--set=data.valid=null", f"--set=train.steps={steps}")
        assert '"step": 1,' in cognate("inspect", run / "best", "--json").stdout


@pytest.mark.parametrize(("name", "pattern"), [("a.jsonl", ""), ("part-1", "**")])
@pytest.mark.parametrize("place", ["rows/runs/one", "rows"])
def test_a_run_inside_its_corpus_does_not_read_itself(tmp_path, quick, trained, name, pattern, place):
    run = tmp_path / place
    run.mkdir(parents=True)
    shutil.copy(FUNCTIONS, tmp_path / "rows" / name)
    settings = {**quick, "data.train": tmp_path / "rows" / pattern, "run.dir": run, "log.profile": 1}
    cognate("pretrain", write_config(tmp_path / "config", settings))
    cognate("report", run)
    log = cognate("resume", run, "--set=train.steps=4").stderr
    assert "broken" not in log and "1 run folder" in log
    assert metrics(run, "loss")[:3] == metrics(trained, "loss")


def test_a_users_folder_called_best_is_read(tmp_path, quick):
    shutil.copytree(SOURCE, tmp_path / "run" / "best")
    pretrain(tmp_path / "run", {**quick, "data.train": tmp_path / "run"})
    assert cognate("augment", tmp_path / "run").stdout == cognate("augment", SOURCE).stdout


def test_an_export_among_the_sources_is_not_read(tmp_path, trained):
    source = shutil.copytree(SOURCE, tmp_path / "src")
    before = cognate("augment", source).stdout
    cognate("export", trained, "--format=huggingface", "-o", source / "model")
    after = cognate("augment", source)
    assert after.stdout == before and "1 exported model" in after.stderr


@pytest.mark.parametrize("second", [{"data.valid_fraction": 0.2}, {"data.valid": "/dev/stdin"}, {}])
def test_a_pipe_is_read_once_or_refused(tmp_path, quick, trained, second):
    with subprocess.Popen(["cat", FUNCTIONS], stdout=subprocess.PIPE) as feeder:
        settings = {**quick, "data.train": "/dev/stdin", **second}
        done = pretrain(tmp_path / "run", settings, stdin=feeder.stdout, status=2 if second else 0)
    if second:
        assert "/dev/stdin is a pipe, and would have to be read twice" in done.stderr
    else:
        assert metrics(tmp_path / "run", "loss") == metrics(trained, "loss")
