import json
import os
import sys

import nbclient
import nbformat
import pandas
import pytest

from copies import ORIGINAL, groups, make_tree
from harness import ROOT, VARIANTS, cognate, contents, read_rows
from tuning import DOCSTRINGS, evaluate


def test_evaluate_gives_what_the_command_prints(tmp_path, api, trained, on_device):
    there = on_device["run.device"]
    expected = evaluate(trained, VARIANTS, "--task", "clones", "--device", there)
    assert api.evaluate(trained, read_rows(VARIANTS), task="clones", device=there) == expected
    frame = pandas.DataFrame(read_rows(DOCSTRINGS)).rename(columns={"docstring": "asked"})
    scores = api.evaluate(trained, frame, task="search", columns={"text": "asked"}, pool="max", predictions="out.jsonl")
    assert scores == evaluate(trained, DOCSTRINGS, "--task", "search", "--pool", "max")
    assert len(read_rows(tmp_path / "out.jsonl")) == len(frame)


def test_export_writes_what_the_command_writes(tmp_path, api, trained):
    odd = tmp_path / os.fsdecode(b"caf\xe9")
    assert api.export(trained, odd, format="huggingface", max_length=20) == odd
    cognate("export", trained, "--format", "huggingface", "--max-length", 20, "-o", tmp_path / "command")
    files = [{path.name: data for path, data in contents(folder).items()} for folder in (odd, tmp_path / "command")]
    assert files[0] == files[1] and api.Encoder.load(odd).max_length == 20


def test_search_and_clones_give_what_the_command_prints(tmp_path, api, trained, on_device):
    tree, there = make_tree(tmp_path / "tree"), on_device["run.device"]
    printed = cognate("search", trained, tree, "--text", "parse", "--top", 3, "--json", "--device", there).stdout
    assert api.search(trained, tree, text="parse", top=3, device=there) == json.loads(printed)
    assert api.search(trained, [tree], code=ORIGINAL, exclude="settings.py")[0]["name"] != "load_settings"
    assert api.search(trained, [tree], code=ORIGINAL)[0]["name"] == "load_settings"
    found = api.clones(trained, tree, baseline="known.json", html="page.html", device=there)
    assert found == groups(trained, tree, "--device", there) and len(found) == 1
    assert f"cosine of {found.threshold}, calibrated" in found.meaning and (tmp_path / "page.html").exists()
    again = api.clones(trained, tree, baseline="known.json")
    assert (again, again.known, again.threshold) == ([], 1, found.threshold)


def test_bad_arguments_are_input_errors(tmp_path, api, trained):
    tree = make_tree(tmp_path / "tree")
    for message, call in [
        ("does not exist", lambda: api.export("nowhere", "out")),
        ("use safetensors", lambda: api.export(trained, "out", format="tf")),
        ("path is empty", lambda: api.export(trained, "")),
        ("--task is 'moco'", lambda: api.evaluate(trained, VARIANTS, task="moco")),
        ("--beam does not apply", lambda: api.evaluate(trained, VARIANTS, task="clones", beam=2)),
        ("no data", lambda: api.evaluate(trained, [], task="clones")),
        ("either text or code", lambda: api.search(trained, tree)),
        ("--top is 0", lambda: api.search(trained, tree, text="a", top=0)),
        ("top is 1.5, which has the wrong type", lambda: api.search(trained, tree, text="a", top=1.5)),
        ("no sources", lambda: api.clones(trained, [])),
        ("--threshold is 2", lambda: api.clones(trained, tree, threshold=2)),
        ("use auto, cpu or cuda", lambda: api.clones(trained, tree, device="tpu")),
    ]:
        with pytest.raises(api.InputError, match=message):
            call()


def test_a_worker_that_dies_is_a_run_error(tmp_path, api, trained, monkeypatch):
    (tmp_path / "dying").write_text("#!/bin/sh\necho last words >&2\nkill -9 $$\n")
    (tmp_path / "dying").chmod(0o755)
    monkeypatch.setenv("COGNATE_PROGRAM", str(tmp_path / "dying"))
    with pytest.raises(api.RunError, match="signal 9\nlast words"):
        api.export(trained, "out")


def test_the_notebook_runs_and_shows_progress(tmp_path, pip_installed, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(pip_installed))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=":")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    shown = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert "] 1/40 ep" in shown and "calibrated" in shown
    assert (tmp_path / "my-encoder" / "config.json").exists() and (tmp_path / "clones.html").exists()
