"""Files that earlier releases wrote, in stored/. Every later release must open them whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from harness import checkpoints, cognate, metrics, read_rows

VERSIONS = sorted((Path(__file__).parent / "stored").glob("version-*"))


@pytest.fixture(params=VERSIONS, ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def search(stored, **options):
    return cognate("search", "export", "source", "--code", "source/code.js", "--json", cwd=stored, **options)


@pytest.fixture
def index(stored, tmp_path):
    """The stored one, under the name that it has for this place."""
    search(stored)
    (path,) = (tmp_path / "cache" / "indexes").iterdir()
    return Path(shutil.copy(stored / "source.index", path))


@pytest.mark.parametrize("model", ["run", "export", "export.pth", "export.onnx"])
def test_each_model_gives_its_vectors(stored, model):
    cognate("embed", model, "source", "-o", "now.npy", cwd=stored)
    np.testing.assert_allclose(np.load(stored / "now.npy"), np.load(stored / "vectors.npy"), atol=1e-5)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-5), ("int8", 0.05)])
def test_onnx_of_version_2(tmp_path, precision, tolerance):
    """Both were made from the export of version 1."""
    first, second = VERSIONS[0], VERSIONS[0].with_name("onnx-version-2") / f"{precision}.onnx"
    cognate("embed", second, first / "source", "-o", tmp_path / "now.npy")
    np.testing.assert_allclose(np.load(tmp_path / "now.npy"), np.load(first / "vectors.npy"), atol=tolerance)
    (tmp_path / "newer.onnx").write_bytes(second.read_bytes().replace(b'version": 2', b'version": 3'))
    assert "format version 3 is newer" in cognate("inspect", tmp_path / "newer.onnx", status=2).stderr


def test_a_run_goes_on_as_it_did(stored):
    cognate("resume", "run", "--set", "data.train=source", "--set", "train.steps=5", cwd=stored)
    expected = [(line["step"], line["loss"]) for line in read_rows(stored / "continued.jsonl")]
    np.testing.assert_allclose(metrics(stored / "run", "step", "loss"), expected, atol=1e-4)


def test_a_fine_tuned_model_keeps_its_decoder(stored):
    assert cognate("predict", "names", "source", cwd=stored).stdout == (stored / "names.jsonl").read_text()


def test_an_index_is_used_as_it_is(stored, index):
    done = search(stored)
    assert "embedded 0 functions" in done.stderr and "warning" not in done.stderr
    expected = json.loads((stored / "found.json").read_text())
    assert json.loads(done.stdout) == [{**each, "score": pytest.approx(each["score"], abs=1e-5)} for each in expected]


def test_a_newer_version_is_refused_and_left_alone(stored, index):
    for path, command in [
        (index, lambda: search(stored, status=2)),
        (stored / "export" / "config.json", lambda: cognate("inspect", stored / "export", status=2)),
        (checkpoints(stored / "run")[-1] / "manifest.json", lambda: cognate("resume", stored / "run", status=2)),
    ]:
        newer = path.read_bytes().replace(b'version":1', b'version":9').replace(b'version": 1', b'version": 9')
        path.write_bytes(newer)
        assert "format version 9 is newer than this program" in command().stderr
        assert path.read_bytes() == newer
