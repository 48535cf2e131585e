import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

import pytest
import yaml

from harness import (
    BIN,
    FUNCTIONS,
    SOURCE,
    checkpoints,
    cognate,
    final_tensors,
    metrics,
    obey_permissions,
    pretrain,
    read_rows,
    wait_until,
    write_config,
    write_rows,
)

# Dropout, augmentation and subword sampling are on, the tokenizer is trained, and an epoch is under seven steps.
LONG = {"data.train": [FUNCTIONS, SOURCE], "train.steps": 60, "checkpoint.every": 2}
REPEATABLE = ("step", "epoch", "loss", "lr", "tokens")


def start(*arguments, on_hangup=signal.SIG_DFL):
    return subprocess.Popen(
        [BIN / "cognate", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, on_hangup),
    )


def is_saving(run, process):
    return any((run / "checkpoints").glob(f".step-*.{process.pid}.partial"))


@pytest.fixture(scope="module", params=["transformer", "lstm"])
def uninterrupted(request, tmp_path_factory):
    run, settings = tmp_path_factory.mktemp("whole") / "run", {**LONG, "model.kind": request.param}
    pretrain(run, settings)
    assert metrics(run, "epoch")[-1][0] > 2
    return run, settings


def test_killed_at_any_moment(tmp_path, uninterrupted):
    whole, settings = uninterrupted
    run, draws = tmp_path / "run", random.Random(0)
    with start("pretrain", write_config(run, settings)) as process:
        wait_until((run / "config.yaml").exists, process)  # before the tokenizer and the first step
        process.kill()
    killed_while_saving = 0
    for attempt in range(40):
        if attempt >= 8 and killed_while_saving >= 2:
            break
        with start("resume", run, "--set", f"data.workers={attempt % 4}") as process:
            wait_until(lambda: is_saving(run, process), process)
            if attempt % 2:
                time.sleep(draws.uniform(0, 0.1))
            process.kill()
        killed_while_saving += is_saving(run, process)
    assert killed_while_saving >= 2
    cognate("resume", run, "--set", "data.workers=5")
    assert final_tensors(run) == final_tensors(whole)
    assert metrics(run, *REPEATABLE) == metrics(whole, *REPEATABLE)
    assert sorted((run / "checkpoints").iterdir()) == checkpoints(run)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_and_the_folder_is_locked_until_then(tmp_path, number):
    run = tmp_path / "run"
    endless = {"train.steps": 10**6, "checkpoint.every": 10**6, "optimizer.schedule": "constant"}
    with start("pretrain", write_config(run, endless)) as process:
        try:
            wait_until(lambda: (run / "metrics.jsonl").exists() and (run / "metrics.jsonl").stat().st_size, process)
            assert "in use by another process" in cognate("resume", run, status=2).stderr
            assert "in use by another process" in pretrain(run, status=2).stderr
            process.send_signal(number)
            process.send_signal(number)  # as `timeout` does
            assert process.wait(60) == 1
        finally:
            process.kill()
    (last,) = metrics(run, "step")[-1]
    assert [path.name for path in checkpoints(run)] == [f"step-{last:08}"]
    cognate("resume", run, "--set", f"train.steps={last + 2}")
    pretrain(tmp_path / "whole", {**endless, "train.steps": last + 2})
    assert final_tensors(run) == final_tensors(tmp_path / "whole")


@pytest.mark.parametrize(("on_hangup", "ranks", "status"), [(signal.SIG_IGN, 1, 0), (signal.SIG_DFL, 2, 1)])
def test_a_hangup_reaches_all_ranks_but_not_a_run_under_nohup(tmp_path, quick, on_hangup, ranks, status):
    run = tmp_path / "run"
    settings = {**quick, "train.steps": 200 if status == 0 else 10**6, "run.ranks": ranks, "run.threads": 1}
    with start("pretrain", write_config(run, settings), on_hangup=on_hangup) as process:
        try:
            wait_until(lambda: (run / "metrics.jsonl").exists() and (run / "metrics.jsonl").stat().st_size, process)
            process.send_signal(signal.SIGHUP)
            assert process.wait(120) == status
        finally:
            process.kill()
    assert checkpoints(run)[-1].name == f"step-{metrics(run, 'step')[-1][0]:08}"


def test_paths_that_are_not_utf8_are_kept(tmp_path, quick):
    folder = tmp_path / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    corpus = shutil.copy(FUNCTIONS, folder / os.fsdecode(b"c\xff.jsonl"))
    config = write_config(tmp_path / "run", quick)
    cognate("pretrain", config, "--set", f"data.train={corpus}", "--set", f"run.dir={folder / 'run'}")
    assert yaml.safe_load((folder / "run" / "config.yaml").read_text())["data"]["train"] == [os.fsencode(corpus)]
    cognate("resume", folder / "run", "--set", "train.steps=4")
    assert metrics(folder / "run", "step")[-1] == (4,)


def test_a_damaged_checkpoint_is_passed_over_in_a_moved_run(tmp_path, uninterrupted):
    whole, _ = uninterrupted
    run = shutil.copytree(whole, tmp_path / "moved")
    assert len(checkpoints(run)) == 3
    with (checkpoints(run)[-1] / "state.safetensors").open("r+b") as file:
        file.seek(-9, 2)
        file.write(b"damage")
    with (run / "metrics.jsonl").open("a") as file:
        file.write('{"step": 6')
    assert "does not match its checksum" in cognate("inspect", checkpoints(run)[-1], status=2).stderr
    assert "is damaged" in cognate("resume", run, cwd=tmp_path).stderr
    assert final_tensors(run) == final_tensors(whole)
    assert metrics(run, *REPEATABLE) == metrics(whole, *REPEATABLE)


def test_a_run_is_never_overwritten_and_says_when_it_has_finished(tmp_path, trained):
    run = shutil.copytree(trained, tmp_path / "run")
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    assert "already holds a run" in pretrain(run, status=2).stderr
    assert "already finished" in cognate("resume", run).stderr
    assert before == {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def test_a_change_is_applied_or_refused(tmp_path, trained):
    run = shutil.copytree(trained, tmp_path / "run")
    refused = cognate("resume", run, "--set", "model.width=32", "--set", "run.seed=1", status=2).stderr
    assert "model.width cannot change" in refused
    assert "run.seed cannot change" in refused
    changes = ["train.steps=4", "optimizer.lr=0.25", "optimizer.schedule=constant"]
    cognate("resume", run, *(f"--set={change}" for change in changes))
    cognate("resume", run, "--set", "train.steps=5")
    assert metrics(run, "step", "lr")[3:] == [(4, 0.25), (5, 0.25)]
    config = run / "config.yaml"
    config.write_text(config.read_text().replace("queue: 10", "queue: 20"))
    assert "objective.queue cannot change" in cognate("resume", run, status=2).stderr


def test_the_corpus_may_move_but_not_change(tmp_path, trained):
    run = shutil.copytree(trained, tmp_path / "run")
    rows = read_rows(FUNCTIONS)
    resume = ["resume", run, "--set", "train.steps=4", "--set", f"data.train={tmp_path / 'moved.jsonl'}"]
    write_rows(tmp_path / "moved.jsonl", [*rows[:-1], {"code": "f()"}])
    assert "no longer holds the examples" in cognate(*resume, status=2).stderr
    write_rows(tmp_path / "moved.jsonl", rows)
    cognate(*resume)
    assert metrics(run, "step")[-1] == (4,)


@pytest.mark.parametrize("room", [True, False], ids=["with room for copies", "in the smallest budget"])
def test_a_checkpoint_holds_its_own_step_though_training_goes_on(tmp_path, quick, room):
    """A large queue and embedding make the write outlast the next step's gradients."""
    settings = {**quick, "model.width": 256, "model.layers": 1, "objective.queue": 100_000, "data.max_length": 8}
    settings |= {"optimizer.schedule": "constant", "checkpoint.every": 1, "checkpoint.keep": 9, "train.batch_size": 2}
    if not room:
        refusal = pretrain(tmp_path / "small", {**settings, "train.memory_budget": "1MB"}, status=2).stderr
        settings["train.memory_budget"] = re.search(r"would do is (\d+MB)", refusal)[1]
    pretrain(tmp_path / "long", {**settings, "train.steps": 4})
    pretrain(tmp_path / "short", {**settings, "train.steps": 2})
    for name, expected in final_tensors(tmp_path / "short").items():
        assert (checkpoints(tmp_path / "long")[1] / name).read_bytes() == expected, name


@pytest.mark.parametrize("card", [None, "hopper"])
def test_a_failed_save_loses_no_checkpoint(request, tmp_path, trained, card):
    run = shutil.copytree(trained, tmp_path / "run")
    settings = request.getfixturevalue("simulate")(card) if card else {"run.device": "cpu"}

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert (
        "cannot write"
        in cognate(
            "resume",
            run,
            "--set=train.steps=5",
            "--set=checkpoint.every=1",
            "--set=checkpoint.keep=1",
            f"--set=run.device={settings['run.device']}",
            status=1,
            preexec_fn=limit_files,
        ).stderr
    )
    assert final_tensors(run) == final_tensors(trained)
    cognate("resume", run)
    assert metrics(run, "step") == [(step,) for step in range(1, 6)]


@pytest.mark.parametrize("locked", [".", "checkpoints"])
def test_a_read_only_folder_loses_no_checkpoint(tmp_path, trained, locked):
    run = shutil.copytree(trained, tmp_path / "run")

    (run / locked).chmod(0o555)
    done = cognate("resume", run, "--set", "train.steps=5", status=2, preexec_fn=obey_permissions)
    assert "Permission denied" in done.stderr and str(run) in done.stderr
    cognate("export", run, "-o", tmp_path / "export", preexec_fn=obey_permissions)
    assert final_tensors(run) == final_tensors(trained)
    (run / locked).chmod(0o755)
    cognate("resume", run, "--set", "train.steps=5")
    assert metrics(run, "step") == [(step,) for step in range(1, 6)]
