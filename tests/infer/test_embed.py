import numpy as np
import pytest

from harness import (
    FUNCTIONS,
    SOURCE,
    checkpoints,
    cognate,
    has_precision,
    pretrain,
    probe,
    read_rows,
    token_ids,
    write_rows,
)
from stock_pytorch import StockEncoder


def embed(model, folder, *arguments):
    cognate("embed", model, *arguments, "-o", folder / "out.npy")
    return np.load(folder / "out.npy")


@pytest.mark.parametrize("pooling", [None, "max", "cls", "projection"])
def test_rows_are_pytorchs_in_input_order(tmp_path, trained, pooling):
    model = checkpoints(trained)[-1]
    programs = [row["code"] for row in read_rows(FUNCTIONS)]
    expected = StockEncoder.from_export(model).eval()(token_ids(model, programs), pooling or "mean")
    vectors = embed(trained, tmp_path, FUNCTIONS, *(["--pool", pooling] if pooling else []))
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected.detach(), atol=1e-4)


def test_a_vector_does_not_depend_on_its_neighbours(tmp_path, trained):
    rows = [{"code": "f(x) + " * (number % 50) + str(number)} for number in range(2500)]
    many = embed(trained, tmp_path, write_rows(tmp_path / "many.jsonl", rows))
    assert many.shape == (2500, 16)
    for number in (0, 1024, 2499):
        np.testing.assert_allclose(probe("embed", trained, rows[number]["code"])[0][0], many[number], atol=1e-5)


def test_a_source_folder_gives_a_row_for_each_function(tmp_path, trained):
    vectors = embed(trained, tmp_path, SOURCE, "--rows", tmp_path / "rows.jsonl")
    places = read_rows(tmp_path / "rows.jsonl")
    assert len(places) == len(vectors)
    assert places[0] == {"file": str(SOURCE / "collections.js"), "line": 3, "name": "chunk"}


def test_a_broken_row_is_an_error_and_the_old_output_stays(tmp_path, trained):
    corpus = write_rows(tmp_path / "rows.jsonl", [{"code": "a"}, {"text": "b"}, ["c", "d"]])
    output = tmp_path / "out.npy"
    output.write_text("earlier")
    assert "rows.jsonl:2" in cognate("embed", trained, corpus, "-o", output, status=2).stderr
    assert output.read_text() == "earlier"
    assert len(embed(trained, tmp_path, corpus, "--skip-broken")) == 2


def test_bad_usage(tmp_path, trained):
    corpus = write_rows(tmp_path / "rows.jsonl", [{"code": "a"}])
    output = tmp_path / "out.npy"
    assert (
        "no pooling called hidden" in cognate("embed", trained, corpus, "-o", output, "--pool=hidden", status=2).stderr
    )
    assert "both an input and the output" in cognate("embed", trained, corpus, "-o", corpus, status=2).stderr
    assert "does not exist" in cognate("embed", tmp_path / "none", corpus, "-o", output, status=2).stderr
    assert "--output is required" in cognate("embed", trained, corpus, status=2).stderr


def test_each_device_gives_the_same_vectors(tmp_path, trained, device):
    there = embed(trained, tmp_path, FUNCTIONS, "--device", device["run.device"])
    np.testing.assert_allclose(there, embed(trained, tmp_path, FUNCTIONS, "--device", "cpu"), atol=1e-4)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp16", 2e-3), ("bf16", 2e-2)])
def test_sixteen_bits_give_nearly_the_same_vectors(tmp_path, trained, device, precision, tolerance):
    options = FUNCTIONS, "--device", device["run.device"], "--precision", precision
    if not has_precision(device, precision):
        assert "does not have; use fp16" in cognate("embed", trained, *options, "-o", tmp_path / "x", status=2).stderr
        return
    rounded, exact = embed(trained, tmp_path, *options), embed(trained, tmp_path, FUNCTIONS, "--device", "cpu")
    assert rounded.dtype == np.float32
    assert 1e-6 < np.linalg.norm(rounded - exact) / np.linalg.norm(exact) < tolerance


def test_a_precision_that_would_be_ignored_or_overflows_is_refused(tmp_path, trained, quick):
    options = FUNCTIONS, "--device", "cpu", "--precision", "fp16", "-o", tmp_path / "out.npy"
    pretrain(tmp_path / "lstm", {**quick, "model.kind": "lstm"})
    assert "only as fp16 on a GPU" in cognate("embed", tmp_path / "lstm", *options, status=2).stderr
    pretrain(tmp_path / "large", {**quick, "model.embedding_std": 1e5, "train.steps": 1})
    assert "overflows fp16" in cognate("embed", tmp_path / "large", *options, status=2).stderr
    assert not (tmp_path / "out.npy").exists()
