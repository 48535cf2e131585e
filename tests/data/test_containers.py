"""Code inside components and notebooks, what a folder leaves out, and formats that are not read."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import sys
import tarfile
import types
import zipfile

import pytest

from harness import FUNCTIONS, cognate, obey_permissions, read_rows, write_rows

SOURCES = {
    "a.vue": '<template>\n</template>\n<script setup lang="ts">\nfunction inVue(a: number) { return a; }\n</script>',
    "b.svelte": "<h1>x</h1>\n\n<script>\n  function inSvelte() { return 1; }\n</script>\n",
    "c.h": "#pragma once\nstatic inline int in_header(void) { return 1; }\n",
}
NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["def in_prose():\n", "    pass"]},
        {"cell_type": "code", "outputs": [{"data": {"image/png": "A" * 100_000}}], "source": ["%time a = 1\n", "!ls"]},
        {"source": ["%matplotlib inline\n", "\n", "def in_cell(x):\n", "    return x"], "cell_type": "code"},
        {"cell_type": "code", "source": "def in_string(x):\n    return 'é'", "metadata": {"score": float("nan")}},
    ],
    "metadata": {"kernelspec": {"language": "python"}},
    "nbformat": 4,
}


def places(model, folder, *inputs, **options):
    done = cognate("embed", model, *inputs, "-o", folder / "v.npy", "--rows", folder / "places.jsonl", **options)
    return read_rows(folder / "places.jsonl"), done.stderr


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "src").mkdir()
    for name, text in {**SOURCES, "d.ipynb": json.dumps(NOTEBOOK, indent=1)}.items():
        (tmp_path / "src" / name).write_text(text)
    return tmp_path / "src"


def test_scripts_and_cells_are_read_with_their_lines(tmp_path, trained, tree):
    for name in ("a.md", "b.md", "c.xyz", "Makefile"):
        (tree / name).write_text("text")
    (tree / "flat.js").write_text("let a = 1;")
    found, log = places(trained, tmp_path, tree)
    assert [row["name"] for row in found] == ["inVue", "inSvelte", "in_header", "in_cell", "in_string"]
    for row in found:
        assert row["name"] in (tree / row["file"]).read_text().splitlines()[row["line"] - 1]
    assert "4 files of other kinds (2 .md, 1 without extension, 1 .xyz)" in log and "1 functionless file" in log


def test_rows_may_hold_them_too(tmp_path, tree):
    rows = write_rows(
        tmp_path / "a.jsonl", [{"path": path.name, "content": path.read_text()} for path in tree.iterdir()]
    )
    (tmp_path / "run.yaml").write_text(f"data: {{train: {rows}, vocab_size: 500}}")
    assert json.loads(cognate("plan", tmp_path / "run.yaml", "--json").stdout)["examples"] == 5


def test_a_notebook_does_not_hide_its_data_set(tmp_path, trained):
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "explore.ipynb").write_text(json.dumps(NOTEBOOK))
    write_rows(tmp_path / "set" / "rows.jsonl", [{"code": "f()"}])
    assert [row["file"] for row in places(trained, tmp_path, tmp_path / "set")[0]] == [
        str(tmp_path / "set" / "rows.jsonl")
    ]


def test_a_cut_notebook_is_named(tmp_path, trained, tree):
    (tree / "d.ipynb").write_text(json.dumps(NOTEBOOK, indent=1)[:-40])
    log = cognate("embed", trained, tree, "-o", tmp_path / "v.npy", status=2).stderr
    assert "d.ipynb:" in log and "save it again" in log


def test_code_without_functions_is_not_blamed_on_the_path(tmp_path, trained):
    (tmp_path / "a.js").write_text("let a = 1;\nlet = = ;\n")
    for command in (["augment"], ["clones", trained]):
        log = cognate(*command, tmp_path / "a.js", status=2).stderr
        assert "a.js:2: the grammar for javascript fails" in log and "give other code" in log and "the path" not in log


def test_an_unreadable_folder_is_counted(tmp_path, trained, tree):
    for name, mode in [("shut", 0), ("listable", 0o444)]:
        (tree / name).mkdir()
        (tree / name / "a.js").write_text("function hidden() {}")
        (tree / name).chmod(mode)
    found, log = places(trained, tmp_path, tree, preexec_fn=obey_permissions)
    assert len(found) == 5 and "2 unreadable folders" in log


def test_numbers_that_python_writes_break_no_row(tmp_path):
    code = 'function f() { return "NaN, 1e999"; }'
    extras = [float("nan"), float("inf"), [float("-inf"), {"a": -(2**70)}], 2**64]
    rows = write_rows(tmp_path / "rows.jsonl", [{"stars": extra, "code": code} for extra in extras])
    done = cognate("augment", rows)
    assert [json.loads(line)[0] for line in done.stdout.splitlines()] == [code] * 4 and "broken" not in done.stderr


def packed(opener, **options):
    buffer = io.BytesIO()
    with opener(buffer, **options) as archive:
        (archive.write if isinstance(archive, zipfile.ZipFile) else archive.add)(FUNCTIONS, "a.jsonl")
    return buffer.getvalue()


def as_tar(buffer, **options):
    return tarfile.open(fileobj=buffer, mode="w", **options)


@pytest.mark.parametrize(
    ("name", "make", "advice"),
    [
        ("a.jsonl.xz", lambda: lzma.compress(FUNCTIONS.read_bytes()), "xz -d"),
        ("a.jsonl.bz2", lambda: bz2.compress(FUNCTIONS.read_bytes()), "bzip2 -d"),
        ("a.zip", lambda: packed(zipfile.ZipFile, mode="w"), "unzip"),
        ("a.tar", lambda: packed(as_tar), "tar -x"),
        ("a.tgz", lambda: gzip.compress(packed(as_tar, format=tarfile.GNU_FORMAT)), "tar -x"),
        ("a.sqlite", lambda: b"SQLite format 3\0", "to_json"),
    ],
)
def test_other_formats_are_named_with_a_remedy(tmp_path, name, make, advice):
    (tmp_path / name).write_bytes(make())
    for given in (tmp_path / name, tmp_path):
        assert advice in cognate("augment", given, status=2).stderr


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickled_data_frame_is_named(tmp_path, monkeypatch, protocol):
    frame = type("DataFrame", (), {"__module__": "pandas.core.frame"})
    for name in ("pandas", "pandas.core", "pandas.core.frame"):
        monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(DataFrame=frame))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(frame(), protocol))
    assert "a.pkl is a pickled DataFrame; write its rows" in cognate("augment", tmp_path / "a.pkl", status=2).stderr
