"""After fine-tuning, each export of a model with rotary positions gives Cognate's vectors in its own library."""

import shutil

import gguf
import onnx
import onnxruntime
import pytest
import torch
from sentence_transformers import SentenceTransformer

from harness import cognate, pretrain
from llama_embedding import llama_cpp_vectors
from released import TEXTS, assert_same, embed, hugging_face_model
from rotary_models import KINDS, LENGTH, padded_ids, rotary_model
from tuning import SEARCH, finetune

PLAIN_TEXTS = [TEXTS[0], *(text for text in TEXTS[3:] if len(text) < 150)]


@pytest.fixture(scope="module", params=[*KINDS, "bert"])
def tuned(request, tmp_path_factory):
    """A run with adapters, its vectors, and its tokenizer."""
    folder, kind = tmp_path_factory.mktemp("tuned"), request.param
    if kind == "bert":
        _, library = hugging_face_model(folder / "base", "Bert", hidden_size=32, max_position_embeddings=LENGTH)
        library.enable_truncation(LENGTH)
    else:
        _, library = rotary_model(folder / "base", kind)
    settings = {"init": folder / "base", "model.width": None, "model.layers": None, "data.max_length": LENGTH}
    pooling = "cls" if kind == "modernbert" else "mean" if "bert" in kind else "last"
    finetune(
        folder / "run",
        {**SEARCH, **settings, "lora": {"rank": 3, "alpha": 5}, "model.pooling": pooling, "optimizer.lr": 0.03},
    )
    vectors = embed(folder / "run", folder)
    assert not torch.allclose(vectors, embed(folder / "base", folder, "--pool", pooling), atol=0.05)
    return folder / "run", vectors, library


def export(model, path, kind, *options, status=0):
    done = cognate("export", model, "--format", kind, "-o", path, *options, status=status)
    return done.stderr if status else path


@pytest.mark.parametrize("kind", ["huggingface", "peft"])
def test_sentence_transformers(tmp_path, tuned, kind):
    for _ in range(2):  # the second replaces the first
        export(tuned[0], tmp_path / "out", kind)
    assert (tmp_path / "out" / "model.safetensors").exists() == (kind == "huggingface")
    assert_same(SentenceTransformer(str(tmp_path / "out"), device="cpu").encode(TEXTS), tuned[1])


@pytest.mark.parametrize("kind", ["safetensors", "huggingface", "pytorch", "onnx"])
def test_an_export_loads_again(tmp_path, tuned, kind):
    assert torch.equal(embed(export(tuned[0], tmp_path / "out", kind), tmp_path), tuned[1])


def test_onnxruntime(tmp_path, tuned):
    path = export(tuned[0], tmp_path / "model.onnx", "onnx")
    onnx.checker.check_model(path, full_check=True)
    inputs = {name: each.numpy() for name, each in padded_ids(tuned[2]).items()}
    assert_same(onnxruntime.InferenceSession(path).run(["embedding"], inputs)[0], tuned[1])


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_llama_cpp(tmp_path, tuned, precision):
    for _ in range(2):
        path = export(tuned[0], tmp_path / "model.gguf", "gguf", "--precision", precision)
    assert gguf.GGUFReader(path).fields["tokenizer.ggml.tokens"].contents()[-1].startswith("[PAD")
    if not shutil.which("llama-embedding"):
        pytest.skip("llama.cpp is not installed")
    theirs = torch.tensor(llama_cpp_vectors(path, PLAIN_TEXTS, tmp_path))
    ours = embed(tuned[0], tmp_path, texts=PLAIN_TEXTS)
    assert torch.cosine_similarity(theirs, ours).min() > (0.99 if precision == "int8" else 0.999)


@pytest.mark.parametrize("kind", KINDS)
def test_one_from_scratch_needs_no_remote_code(tmp_path, quick, kind):
    pretrain(tmp_path / "run", {**quick, "model.kind": kind, "model.heads": 2, "optimizer.lr": 0.03})
    theirs = SentenceTransformer(str(export(tmp_path / "run", tmp_path / "out", "huggingface")), device="cpu")
    assert_same(theirs.encode(TEXTS[:3]), embed(tmp_path / "run", tmp_path, texts=TEXTS[:3]))
    assert "SentencePiece" in export(tmp_path / "run", tmp_path / "x.gguf", "gguf", status=2)


def test_refusals(tmp_path, trained):
    rotary_model(tmp_path / "base", "qwen3")
    assert "no pooling max" in export(tmp_path / "base", tmp_path / "x.gguf", "gguf", "--pool", "max", status=2)
    assert "no form of a transformer" in export(trained, tmp_path / "x.gguf", "gguf", status=2)
    assert "has no adapters" in export(tmp_path / "base", tmp_path / "x", "peft", status=2)
    (tmp_path / "theirs.gguf").write_bytes(b"GGUF" + bytes(99))
    assert "is no export" in export(tmp_path / "base", tmp_path / "theirs.gguf", "gguf", status=2)
