"""An export behaves in sentence-transformers as the model that it came from, or says where it does not."""

import shutil

import pytest
import tokenizers
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from harness import cognate
from released import TEXTS, assert_same, edit, embed, hugging_face_model
from tuning import SEARCH, finetune

LENGTH = 40
PROMPTS = {"query": "return the function: ", "document": "code: "}
SETTINGS = {"prompts": PROMPTS, "default_prompt_name": "query", "similarity_fn_name": "manhattan", "truncate_dim": 12}
MIXED_CASE = ["Return X", "FUNCTION F() {}", *TEXTS]


def load(folder):
    return SentenceTransformer(str(folder), device="cpu", trust_remote_code=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentence")
    hugging_face_model(folder / "base", "Roberta")
    parts = [
        modules.Transformer(str(folder / "base"), max_seq_length=LENGTH),
        modules.Pooling(16, "mean", include_prompt=False),
        modules.Normalize(),
    ]
    SentenceTransformer(modules=parts, device="cpu", **SETTINGS).save(str(folder / "saved"), create_model_card=False)
    edit(folder / "saved" / "sentence_bert_config.json", do_lower_case=True)
    return folder / "saved"


def assert_behave_alike(export, source, texts=MIXED_CASE):
    ours, theirs = load(export), load(source)
    assert [type(module) for module in ours] == [type(module) for module in theirs]
    assert ours.max_seq_length == theirs.max_seq_length
    for method in ("encode", "encode_query", "encode_document"):
        vectors = getattr(theirs, method)(texts)
        assert_same(getattr(ours, method)(texts), vectors)
    assert_same(ours.similarity(vectors, vectors), theirs.similarity(vectors, vectors))


def export(model, path, *options, kind="huggingface", status=0):
    return cognate("export", model, "--format", kind, "-o", path, *options, status=status).stderr


@pytest.mark.parametrize("between", [None, "safetensors", "pytorch", "onnx", "huggingface"])
def test_an_export_behaves_as_its_source(tmp_path, source, between):
    if between:
        log = export(source, tmp_path / "between", kind=between)
        assert ("Normalize, " in log and "prompts" in log) == (between != "huggingface")
    assert "warning" not in export(tmp_path / "between" if between else source, tmp_path / "out")
    assert_behave_alike(tmp_path / "out", source)


def test_embed_lowers_the_case_but_adds_no_prompt_and_keeps_the_norm(tmp_path, source):
    plain = SentenceTransformer(modules=list(load(source))[:2], device="cpu")
    assert_same(embed(source, tmp_path, texts=MIXED_CASE), plain.encode(MIXED_CASE))


def test_fine_tuning_keeps_the_settings_and_the_length(tmp_path, source):
    run = tmp_path / "run"
    shutil.copytree(source, tmp_path / "init")
    finetune(run, {**SEARCH, "init": tmp_path / "init", "data.max_length": 20, "optimizer.lr": 0})
    shutil.rmtree(tmp_path / "init")
    cognate("resume", run, "--set", "train.steps=4")
    notice = f"cuts inputs at 20 tokens, but the model that it came from took {LENGTH}; --max-length {LENGTH}"
    assert notice in export(run, tmp_path / "short")
    assert load(tmp_path / "short").max_seq_length == 20
    assert notice in export(tmp_path / "short", tmp_path / "short.onnx", kind="onnx")
    assert "warning" not in export(tmp_path / "short.onnx", tmp_path / "out", "--max-length", LENGTH)
    assert_behave_alike(tmp_path / "out", source)


@pytest.mark.parametrize("kind", ["safetensors", "pytorch", "onnx", "huggingface"])
def test_each_format_takes_a_length_that_the_positions_allow(tmp_path, source, kind):
    out = tmp_path / "out"
    assert "positions for 64 tokens" in export(source, out, "--max-length=65", kind=kind, status=2)
    assert "warning" not in export(source, out, "--max-length=64", kind=kind)
    plain = SentenceTransformer(modules=list(load(source))[:2], device="cpu")
    plain.max_seq_length = 64
    assert_same(embed(out, tmp_path), plain.encode(TEXTS))
    if kind != "safetensors":
        assert len(tokenizers.Tokenizer.from_file(str(out / "tokenizer.json")).encode("x = 1;" * 99)) == 64


def test_what_cannot_be_kept_is_announced(tmp_path, source):
    changed = shutil.copytree(source, tmp_path / "changed")
    edit(changed / "sentence_bert_config.json", processing_kwargs={"text": {"max_length": 9}})
    edit(changed / "tokenizer_config.json", padding_side="left")
    export(changed, tmp_path / "between", kind="safetensors")
    warnings = [line for line in export(tmp_path / "between", tmp_path / "out").splitlines() if "warning" in line]
    assert [line.split(": ")[-1] for line in warnings] == [
        "processing_kwargs in sentence_bert_config.json",
        "padding on the left",
    ]


def test_settings_given_to_one_of_our_own_encoders_are_kept(tmp_path, trained):
    export(trained, tmp_path / "ours")
    theirs = SentenceTransformer(modules=[*load(tmp_path / "ours"), modules.Normalize()], device="cpu", **SETTINGS)
    saved = tmp_path / "saved"
    theirs.save(str(saved), create_model_card=False)
    shutil.copy(tmp_path / "ours" / "tokenizer.model", saved)
    assert "warning" not in export(saved, tmp_path / "out")
    assert_behave_alike(tmp_path / "out", saved)
    theirs.append(modules.Dense(16, 4))
    theirs.save(str(saved), create_model_card=False)
    assert "Dense" in export(saved, tmp_path / "out")
    assert torch.equal(embed(saved, tmp_path), embed(trained, tmp_path))
