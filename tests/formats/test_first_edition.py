"""Runs and an index that read their corpus by the first edition. The release that had no other wrote first_edition/,
and the losses with which it continued each run. Never write them again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import cognate, metrics, read_rows

MODEL = Path(__file__).parent / "stored" / "version-1" / "export"


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "first_edition", tmp_path / "stored")


@pytest.mark.parametrize(("run", "corpus"), [("pretraining", "source"), ("search", "rows.jsonl")])
def test_a_run_goes_on_with_the_examples_that_it_had(stored, run, corpus):
    for steps in (5, 8):
        cognate("resume", run, f"--set=data.train={corpus}", f"--set=train.steps={steps}", cwd=stored)
    expected = [(line["step"], line["tokens"], line["loss"]) for line in read_rows(stored / f"{run}.jsonl")]
    np.testing.assert_allclose(metrics(stored / run, "step", "tokens", "loss"), expected, atol=1e-4)
    assert "data.edition cannot change" in cognate("resume", run, "--set=data.edition=2", cwd=stored, status=2).stderr


def test_an_index_gains_the_functions_that_it_lacked(stored, tmp_path):
    def search():
        return cognate("search", MODEL, "source", "--code=source/price.rs", "--json", "--top=99", cwd=stored)

    fresh = json.loads(search().stdout)
    (index,) = (tmp_path / "cache" / "indexes").iterdir()
    shutil.copy(stored / "source.index", index)
    updated = search()
    assert "7 functions in 5 files; read 5 files and embedded 5 functions" in updated.stderr
    assert json.loads(updated.stdout) == [{**one, "score": pytest.approx(one["score"], abs=1e-5)} for one in fresh]
    assert "read 0 files" in search().stderr
