"""Pooling modes, Dense and prompts give what they give in sentence-transformers."""

import json

import onnxruntime
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from harness import cognate, metrics, write_rows
from released import TEXTS, assert_same, edit, embed
from rotary_models import LENGTH, padded_ids, rotary_model
from tuning import SEARCH, evaluate, finetune

PROMPTS = {"query": "Find this function: ", "document": "code\n"}
FROM_BASE = {**SEARCH, "model.width": None, "model.layers": None, "data.max_length": LENGTH}


def saved(folder, mode="mean", include_prompt=True, kind="modernbert"):
    _, library = rotary_model(folder / "base", kind)
    parts = [
        modules.Transformer(str(folder / "base")),
        modules.Pooling(32, mode, include_prompt=include_prompt),
        modules.Dense(32, 20),
        modules.Dense(20, 12, bias=False, activation_function=None),
        modules.Normalize(),
    ]
    theirs = SentenceTransformer(modules=parts, device="cpu", prompts=PROMPTS)
    theirs.save(str(folder / "saved"), create_model_card=False)
    return theirs, library


@pytest.mark.parametrize("mode", ["mean", "max", "cls", "lasttoken", "weightedmean", "mean_sqrt_len_tokens"])
@pytest.mark.parametrize(("include_prompt", "kind"), [(True, "qwen3"), (False, "modernbert")])
def test_each_mode_with_prompts_and_dense_layers(tmp_path, mode, include_prompt, kind):
    theirs, library = saved(tmp_path, mode, include_prompt, kind)
    assert_same(embed(tmp_path / "saved", tmp_path, "--prompt", "query", "--normalize"), theirs.encode_query(TEXTS))
    cognate("export", tmp_path / "saved", "-o", tmp_path / "model.onnx", "--format", "onnx")
    inputs = {name: each.numpy() for name, each in padded_ids(library).items()}
    vectors = torch.tensor(onnxruntime.InferenceSession(tmp_path / "model.onnx").run(["embedding"], inputs)[0])
    assert_same(torch.nn.functional.normalize(vectors), theirs.encode(TEXTS))


@pytest.mark.parametrize("lora", [0, 2])
def test_training_uses_them_and_keeps_them(tmp_path, device, lora):
    theirs, _ = saved(tmp_path, "weightedmean", include_prompt=False)
    rows = [{"code": code, "docstring": f"Makes number {i}"} for i, code in enumerate(TEXTS[3:10])]
    data, run = write_rows(tmp_path / "rows.jsonl", rows), tmp_path / "run"
    settings = {**device, **FROM_BASE, "data.tokenizer": None, "init": tmp_path / "saved", "data.train": data}
    finetune(run, {**settings, "task.hard_negatives": 0, "lora.rank": lora, "optimizer.lr": 0.01})

    def scores(model):
        queries = torch.tensor(model.encode_query([row["docstring"] for row in rows]))
        return queries @ torch.tensor(model.encode_document([row["code"] for row in rows])).T

    before, answers = scores(theirs) / 0.05, torch.arange(len(rows))
    loss = (
        torch.nn.functional.cross_entropy(before, answers) + torch.nn.functional.cross_entropy(before.T, answers)
    ) / 2
    assert metrics(run, "loss")[0][0] == pytest.approx(loss.item(), abs=1e-3)
    cognate("export", run, "--format", "peft" if lora else "huggingface", "-o", tmp_path / "out")
    after = SentenceTransformer(str(tmp_path / "out"), device="cpu")
    assert_same(embed(run, tmp_path, "--prompt", "document", "--normalize"), after.encode_document(TEXTS))
    ranks = (scores(after) >= scores(after).diagonal()[:, None]).sum(1)
    assert evaluate(run, data)["mrr"] == pytest.approx((1 / ranks).mean().item())


def test_search_uses_both_prompts(tmp_path):
    theirs, _ = saved(tmp_path)
    code = "function add(a, b) {\n  return a + b;\n}"
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.js").write_text(code)

    def score():
        return json.loads(cognate("search", tmp_path / "saved", tmp_path / "src", "--text", "a sum", "--json").stdout)[
            0
        ]["score"]

    assert score() == pytest.approx(theirs.encode_query("a sum") @ theirs.encode_document(code), abs=1e-4)
    edit(tmp_path / "saved" / "config_sentence_transformers.json", prompts={"passage": "other: "})
    assert score() == pytest.approx(theirs.encode("a sum") @ theirs.encode("other: " + code), abs=1e-4)


@pytest.mark.parametrize(
    ("file", "changes", "message"),
    [
        ("1_Pooling/config.json", {"pooling_mode": ["cls", "mean"]}, '["cls","mean"]'),
        ("2_Dense/config.json", {"activation_function": "torch.nn.ReLU"}, "torch.nn.ReLU"),
        ("2_Dense/config.json", {"use_residual": True}, "use_residual"),
        ("2_Dense/config.json", {"out_features": 21}, "has shape [20, 32]"),
        ("sentence_bert_config.json", {"processing_kwargs": {"a": 1}}, "processing_kwargs"),
        ("config_sentence_transformers.json", {"truncate_dim": 4}, "truncate_dim"),
    ],
)
def test_other_settings_are_refused_by_name(tmp_path, file, changes, message):
    saved(tmp_path)
    edit(tmp_path / "saved" / file, **changes)
    assert message in cognate("inspect", tmp_path / "saved", status=2).stderr


def test_an_unknown_prompt_is_refused(tmp_path):
    saved(tmp_path)
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": "f()"}])
    done = cognate("embed", tmp_path / "saved", rows, "-o", tmp_path / "x.npy", "--prompt", "other", status=2)
    assert "use document or query" in done.stderr
