import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import datasets
import pandas
import polars
import pyarrow
import pytest

from harness import (
    FUNCTIONS,
    TINY,
    VARIANTS,
    checkpoints,
    contents,
    final_tensors,
    metrics,
    pretrain,
    read_rows,
    wait_until,
    write_config,
)
from tuning import CLONES, finetune

TABLES = {
    "list": list,
    "iterator": iter,
    "pandas": pandas.DataFrame,
    "polars": polars.DataFrame,
    "arrow": pyarrow.Table.from_pylist,
    "datasets": datasets.Dataset.from_list,
    "formatted": lambda rows: datasets.Dataset.from_list(rows).with_format("pandas"),
    "lists of paths": lambda rows: [[str(FUNCTIONS)]],
    "glob": lambda rows: FUNCTIONS.parent.glob(FUNCTIONS.name),
}


def losses(run):
    return [(line["loss"],) for line in run.metrics]


def test_it_trains_as_the_command_does_on_each_device(tmp_path, api, on_device):
    pretrain(tmp_path / "command", on_device)
    steps = []
    run = api.pretrain({**TINY, **on_device}, on_step=steps.append)
    assert (run.path, run.end, run.steps, run.best) == (tmp_path / "runs" / "run-1", "finished", 3, None)
    assert [(step["step"], step["loss"]) for step in steps] == metrics(tmp_path / "command", "step", "loss")
    assert type(steps[0]["step"]) is int and final_tensors(run.path) == final_tensors(tmp_path / "command")


@pytest.mark.parametrize("table", TABLES)
def test_rows_in_memory_train_as_their_file_does(api, trained, quick, table):
    rows = [{**row, "note": None if i % 2 else "é", "raw": b"\xff"} for i, row in enumerate(read_rows(FUNCTIONS))]
    settings = {key: value for key, value in {**TINY, **quick}.items() if key != "data.train"}
    run = api.pretrain({**settings, "data": {"train": TABLES[table](rows)}})
    assert losses(run) == metrics(trained, "loss")


def test_a_file_with_settings_fine_tunes_from_a_run(tmp_path, api, trained):
    tuning = {**CLONES, "init": trained, "data.valid": VARIANTS}
    finetune(tmp_path / "command", tuning)
    config, rows = write_config(tmp_path / "python", tuning), read_rows(VARIANTS)
    run = api.finetune(config, {"init": api.resume(trained), "data": {"train": rows, "valid": [rows]}})
    assert run.path == tmp_path / "python" and losses(run) == metrics(tmp_path / "command", "loss")
    assert run.best == run.path / "best" and run.best_scores["map_at_r"] == run.metrics[-1]["valid_map_at_r"]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("error", ["StopRun", "KeyError"])
def test_a_callback_stops_a_run_that_then_resumes_exactly(tmp_path, api, quick, error, ranks):
    settings = {**quick, "train.steps": 6, "run.ranks": ranks, "run.threads": 1}
    pretrain(tmp_path / "command", settings)
    config = {**TINY, **settings, "run.dir": "run", "data.train": read_rows(FUNCTIONS)}

    def stop(step):
        if step["step"] == 2:
            raise api.StopRun if error == "StopRun" else KeyError("mine")

    if error == "StopRun":
        assert api.pretrain(config, on_step=stop).end == "cancelled"
    else:
        with pytest.raises(KeyError, match="mine"):
            api.pretrain(config, on_step=stop)
    assert checkpoints(tmp_path / "run")[-1].name == "step-00000003"
    assert losses(api.resume("run")) == metrics(tmp_path / "command", "loss")
    assert final_tensors(tmp_path / "run") == final_tensors(tmp_path / "command")


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_saves_and_raises_and_a_killed_python_leaves_its_run_saved(tmp_path, api, pip_installed, quick, sent):
    config = write_config(tmp_path / "run", {**quick, "train.steps": 100_000, "checkpoint.every": 100_000})
    script = f"""
        import cognate, os, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def fork_once(step):  # the child outlives a killed parent, until the test ends
            if step["step"] == 1 and os.fork() == 0:
                os.setsid(), os.close(1), os.read(0, 1), os._exit(0)
        try:
            cognate.pretrain({str(config)!r}, on_step=fork_once)
        except KeyboardInterrupt:
            print(os.listdir("run/checkpoints"))
    """
    options = {"env": {**os.environ, "PYTHONPATH": str(pip_installed)}, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(script)], process_group=0, stdin=subprocess.PIPE, **options
    ) as python:
        log = tmp_path / "run" / "metrics.jsonl"
        wait_until(lambda: log.exists() and log.read_text().count("\n") > 1, python)
        os.killpg(python.pid, sent)
        assert ("step-" in python.stdout.read()) == (sent == signal.SIGINT)
        subprocess.run(["flock", tmp_path / "run" / ".lock", "true"], check=True, timeout=120)
    (saved,) = checkpoints(tmp_path / "run")
    steps = int(saved.name.removeprefix("step-")) + 1
    assert [line["step"] for line in api.resume("run", {"train.steps": steps}).metrics] == [*range(1, steps + 1)]


def test_a_failure_to_save_after_an_interruption_is_told(tmp_path, api, quick, caplog):
    def interrupt(step):
        (tmp_path / "run" / "checkpoints").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.pretrain({**TINY, **quick, "run.dir": "run", "train.steps": 100}, on_step=interrupt)
    assert "while stopping" in caplog.text


def test_runs_do_not_disturb_each_other(tmp_path, api, trained, quick):
    """They overlap in threads, and one runs inside another's callback."""
    pretrain(tmp_path / "command", {**quick, "run.seed": 1, "run.threads": 1})
    first, second, inner = {**TINY, **quick}, {**TINY, **quick, "run.seed": 1, "run.threads": 1}, []

    def start_another(step):
        if step["step"] == 2:
            inner.append(api.pretrain(second))

    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(api.pretrain, first, on_step=start_another), pool.submit(api.pretrain, second)]
    assert final_tensors(runs[0].result().path) == final_tensors(trained)
    assert final_tensors(runs[1].result().path) == final_tensors(inner[0].path) == final_tensors(tmp_path / "command")


def test_errors_have_types_and_leave_nothing_behind(tmp_path, api, quick):
    rows = read_rows(FUNCTIONS)
    done = api.pretrain({**TINY, **quick, "run.dir": "done", "data.train": rows})
    before = contents(tmp_path)
    for error, message, settings in [
        (api.ConfigError, "did you mean train.steps", {"train.stepz": 1, "data.train": rows}),
        (api.ConfigError, "model.heads is 7", {"model.heads": 7}),
        (api.ConfigError, "given twice", {"train": {"steps": 2}}),
        (api.ConfigError, "run.seed: it holds a value of type set", {"run.seed": {1}}),
        (api.ConfigError, "does not exist", {"data.train": "nowhere"}),
        (api.InputError, "already holds a run", {"run.dir": done, "data.train": rows[1:]}),
        (api.InputError, "already holds a run", {"run.dir": done, "data.train": rows}),
        (api.InputError, "row 2 of data.train: it is a str", {"data.train": [rows[0], "f(x)"]}),
        (api.InputError, "has no rows", {"data.train": pandas.DataFrame()}),
        (api.InputError, "taken for paths", {"data.train": [row["code"] for row in rows]}),
        (api.InputError, "code", {"data.train": [{"other": 1}], "run.ranks": 2}),
        (TypeError, "one split", {"data.train": datasets.DatasetDict(train=datasets.Dataset.from_list(rows))}),
    ]:
        with pytest.raises(error, match=message):
            api.pretrain({**TINY, **quick, **settings})
        assert contents(tmp_path).keys() - before.keys() <= set(tmp_path.glob("runs/*/*")), message
        assert before.items() <= contents(tmp_path).items() and not list(tmp_path.glob("runs/*/rows")), message
    with pytest.raises(api.ConfigError, match="is not a run folder"):
        api.resume("nowhere")
    with pytest.raises(api.RunError, match=r"loss|finite"):
        api.pretrain({**TINY, **quick, "optimizer.lr": 1e30, "train.steps": 30})


def test_progress_fits_the_screen_or_goes_to_the_logger(api, quick, capsys, caplog, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setenv("COLUMNS", "50")
    with caplog.at_level("INFO", "cognate"):
        api.pretrain({**TINY, **quick})
    assert capsys.readouterr() == ("", "") and "step 2/3" in caplog.text
    api.pretrain({**TINY, **quick}, progress=True)
    (bar,) = (line for line in capsys.readouterr().err.split("\r") if "] 1/3 ep" in line)
    assert len(bar) < 50
