"""int8 in `embed`, in an index and in exports, against fp32 and the runtimes that load them."""

import collections
import json
import os

import gguf
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

from harness import FUNCTIONS, SOURCE, checkpoints, cognate, ids_of, pretrain, read_rows
from released import TEXTS, assert_same, embed, hugging_face_model, padded
from rotary_models import rotary_model

SHAPE = {"hidden_size": 64, "intermediate_size": 96}


@pytest.fixture(scope="module", params=["bert", "modernbert", "qwen3", "transformer"])
def model(request, tmp_path_factory, trained):
    folder = tmp_path_factory.mktemp("int8") / "model"
    if request.param == "transformer":
        return checkpoints(trained)[-1]
    if request.param == "bert":
        hugging_face_model(folder, "Bert", **SHAPE)
    else:
        rotary_model(folder, request.param)
    return folder


def distance(rounded, exact):
    return float((torch.as_tensor(rounded) - exact).norm() / exact.norm())


def run_onnx(path, ids):
    inputs = {name: each.numpy() for name, each in padded(ids).items()}
    return torch.tensor(onnxruntime.InferenceSession(path).run(["embedding"], inputs)[0])


def short_ids(model, folder):
    """The texts that no model cuts, and their ids."""
    pairs = [(text, ids) for text, ids in zip(TEXTS, ids_of(model, TEXTS, folder), strict=True) if 2 < len(ids) < 40]
    assert len(pairs) > 2
    return [text for text, _ in pairs], [torch.tensor(ids) for _, ids in pairs]


def operators(path):
    return collections.Counter(node.op_type for node in onnx.load(path).graph.node)


def test_vectors_are_near_those_in_fp32_on_each_device(tmp_path, model, device):
    exact = embed(model, tmp_path, "--device", "cpu")
    rounded = embed(model, tmp_path, "--device", device["run.device"], "--precision", "int8")
    assert 1e-4 < distance(rounded, exact) < 0.05


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_threads_change_no_vector(tmp_path, trained, precision):
    def on(threads):
        environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
        cognate("embed", trained, FUNCTIONS, "--precision", precision, "-o", tmp_path / "v.npy", env=environment)
        return np.load(tmp_path / "v.npy")

    assert len(on(1)) == len(read_rows(FUNCTIONS))
    np.testing.assert_allclose(on(3), on(1), atol=1e-5 if precision == "fp32" else 1e-3)


def test_an_index_holds_int8_beside_that_in_fp32(tmp_path, trained, device):
    def run(command, precision, *options):
        options += ("--index", tmp_path, "--json", "--device", device["run.device"], "--precision", precision)
        done = cognate(command, trained, SOURCE, *options)
        return json.loads(done.stdout), "embedded 0 functions" in done.stderr

    query = "--text", "add up a list", "--top", 1000
    exact, rounded = run("search", "fp32", *query), run("search", "int8", *query)
    assert (exact[1], rounded[1]) == (False, False)
    assert run("search", "int8", *query) == (rounded[0], True)
    assert run("search", "fp32", *query) == (exact[0], True)
    scores = [
        {json.dumps({**one, "score": 0, "rank": 0}): one["score"] for one in found[0]} for found in (rounded, exact)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)
    assert scores[0] != scores[1]

    small, large = sorted((path.read_bytes() for path in tmp_path.glob("*.index")), key=len)
    header = json.loads(small.split(b"\n")[0])
    assert header["precision"] == "int8"
    assert len(large) - len(small) == pytest.approx(header["rows"] * (3 * header["width"] - 4), abs=100)
    best = [run("clones", precision, "--threshold", 0)[0][0]["score"] for precision in ("int8", "fp32")]
    assert best[0] == pytest.approx(best[1], abs=0.01)


def test_onnx_in_int8(tmp_path, model):
    texts, ids = short_ids(model, tmp_path)
    exact, path = embed(model, tmp_path, texts=texts), tmp_path / "int8.onnx"
    for _ in range(2):  # the second replaces the first
        cognate("export", model, "--format", "onnx", "--precision", "int8", "-o", path)
    onnx.checker.check_model(path, full_check=True)
    assert operators(path)["MatMulInteger"] >= 8
    together = run_onnx(path, ids)
    assert 1e-4 < distance(together, exact) < 0.05
    alone = [distance(run_onnx(path, [each])[0], vector) for each, vector in zip(ids, together, strict=True)]
    assert min(alone) < 1e-4  # in another text, padding may tip a number that lies half way between two steps
    assert max(alone) < 0.05
    assert 1e-4 < distance(embed(path, tmp_path, texts=texts), exact) < 0.05


def test_int8_without_its_steps_is_refused(tmp_path, trained):
    path = tmp_path / "int8.onnx"
    cognate("export", trained, "--format", "onnx", "--precision", "int8", "-o", path)
    path.write_bytes(path.read_bytes().replace(b".steps", b".other"))
    assert cognate("embed", path, FUNCTIONS, "-o", tmp_path / "v.npy", status=2).stderr.count("int8.onnx") == 1


def test_onnxruntimes_tools_take_the_graph_in_fp32(tmp_path, model):
    texts, ids = short_ids(model, tmp_path)
    exact, path = embed(model, tmp_path, texts=texts), tmp_path / "fp32.onnx"
    cognate("export", model, "--format", "onnx", "-o", path)
    quantize_dynamic(path, tmp_path / "theirs.onnx", op_types_to_quantize=["MatMul"], reduce_range=True)
    assert operators(tmp_path / "theirs.onnx")["MatMul"] < operators(path)["MatMul"] / 2  # attention's own stay
    assert distance(run_onnx(tmp_path / "theirs.onnx", ids), exact) < 0.2
    optimize_model(str(path), model_type="bert").save_model_to_file(str(tmp_path / "fused.onnx"))
    assert_same(run_onnx(tmp_path / "fused.onnx", ids), exact)
    if json.loads((model / "config.json").read_text()).get("model_type") == "bert":
        assert operators(tmp_path / "fused.onnx")["Attention"] == 2


def test_gguf_in_int8_is_the_librarys_own_rounding(tmp_path):
    hugging_face_model(tmp_path / "model", "Bert", **SHAPE)
    files = {}
    for precision in ("fp32", "int8"):
        path = tmp_path / f"{precision}.gguf"
        cognate("export", tmp_path / "model", "--format", "gguf", "--precision", precision, "-o", path)
        files[precision] = gguf.GGUFReader(path).tensors
    q8 = gguf.GGMLQuantizationType.Q8_0
    assert sum(tensor.tensor_type == q8 for tensor in files["int8"]) == 1 + 2 * 6
    for exact, rounded in zip(*files.values(), strict=True):
        expected = gguf.quantize(exact.data, rounded.tensor_type)
        assert (expected == rounded.data).mean() > 0.999, exact.name


def test_gguf_says_what_it_cannot_round(tmp_path):
    hugging_face_model(tmp_path / "model", "Bert", hidden_size=32, intermediate_size=24)
    done = cognate("export", tmp_path / "model", "--format", "gguf", "--precision", "int8", "-o", tmp_path / "x.gguf")
    assert "2 of the matrices stay in fp32" in done.stderr


def test_what_has_no_int8_is_refused(tmp_path, trained, quick):
    int8 = "--precision", "int8", "-o", tmp_path / "out"
    assert "only onnx and gguf" in cognate("export", trained, *int8, status=2).stderr
    pretrain(tmp_path / "lstm", {**quick, "model.kind": "lstm"})
    for command in (["embed", FUNCTIONS], ["export", "--format", "onnx"]):
        assert "LSTM does not have" in cognate(command[0], tmp_path / "lstm", *command[1:], *int8, status=2).stderr
    assert not (tmp_path / "out").exists()
