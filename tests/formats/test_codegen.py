"""The checkpoints of TransCoder and DOBF, against transformers' BART and the outputs of CodeGen's own classes."""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import safetensors.torch
import tokenizers
import torch

from bart_twin import END
from codegen import LANGUAGES, ROWS, save_codegen
from harness import MLM, checkpoints, cognate, metrics, pretrain, probe, write_rows
from released import assert_same
from tuning import TASKS, evaluate, finetune, predict

FROM_INIT = {"model.layers": None, "model.width": None, "train.steps": 2}
TARGETS = [1, 2, 0, 1]  # the row that stands for each one's translation


def vectors(model, folder, rows, *options):
    cognate("embed", model, write_rows(folder / "rows.jsonl", rows), "-o", folder / "vectors.npy", *options)
    return np.load(folder / "vectors.npy")


def first_states(twin, ids):
    models = (twin.between(row["language"] + "_sa", "cpp_sa").model.encoder for row in ROWS)
    return torch.stack([model(torch.tensor([one]))[0][0, 0] for model, one in zip(models, ids, strict=True)])


@pytest.mark.parametrize("roberta", [False, True])
def test_ids_states_losses_and_outputs(tmp_path, roberta):
    twin, ids = save_codegen(tmp_path, roberta)
    assert roberta or 3 in ids[2]
    assert_same(vectors(tmp_path / "model.pth", tmp_path, ROWS), first_states(twin, ids))
    rows = [
        {**row, "target": ROWS[other]["code"], "target_language": ROWS[other]["language"], "max_length": 24}
        for row, other in zip(ROWS, TARGETS, strict=True)
    ]
    lines = probe("writing", tmp_path / "model.pth", write_rows(tmp_path / "pairs.jsonl", rows))
    for row, other, source, ours in zip(rows, TARGETS, ids, lines, strict=True):
        assert (ours["ids"], ours["target_ids"]) == (source, ids[other])
        bart = twin.between(row["language"] + "_sa", row["target_language"] + "_sa")
        assert_same(ours["loss"], bart(torch.tensor([source]), labels=torch.tensor([ids[other][1:]])).loss)
        greedy = bart.generate(torch.tensor([source]), max_new_tokens=22, num_beams=1, do_sample=False)[0, 1:]
        assert ours["output"] == [n for n in greedy.tolist() if n != END]


def test_every_device_predicts_the_same(tmp_path, device):
    save_codegen(tmp_path)
    arguments = (tmp_path / "model.pth", write_rows(tmp_path / "rows.jsonl", ROWS), "--to", "Java", "--beam", 3)
    lines = predict(*arguments, "--output-length", 20, "--device", device["run.device"])
    assert lines == predict(*arguments, "--output-length", 20, "--device", "cpu")
    assert [(line["from"], line["to"]) for line in lines] == [(row["language"], "java") for row in ROWS]
    assert len({line["prediction"] for line in lines}) > 1


def test_a_language_is_guessed_or_given(tmp_path):
    twin, ids = save_codegen(tmp_path)
    bare = [{"code": row["code"]} for row in ROWS]
    assert_same(vectors(tmp_path / "model.pth", tmp_path, [bare[0], bare[2]]), first_states(twin, ids)[[0, 2]])
    named, unnamed = write_rows(tmp_path / "named.jsonl", ROWS[1:2]), write_rows(tmp_path / "bare.jsonl", bare[1:2])
    model = tmp_path / "model.pth"
    given = predict(model, unnamed, "--from", "java", "--to", "python")[0]["prediction"]
    assert given == predict(model, named, "--to", "python")[0]["prediction"]
    mixed = write_rows(tmp_path / "mixed.jsonl", [*ROWS, {**ROWS[1], "language": "c"}])
    done = cognate("predict", model, mixed, "--from", "java", "--to", "python")
    assert [json.loads(line)["prediction"] for line in done.stdout.splitlines()] == [given, given]
    assert "left out 3 functions in other languages than java" in done.stderr
    for arguments, message in [
        ([unnamed, "--to", "cpp"], "bare.jsonl:1: the row names no language; give it with --from"),
        ([named], "choose cpp_sa, java_sa or python_sa with --to"),
        ([named, "--to", "go"], "--to: the model does not know go"),
        ([named, "--to", "cpp", "--output-length", 601], "positions for 600 tokens"),
    ]:
        assert message in cognate("predict", model, *arguments, status=2).stderr


def test_dobf_writes_the_dictionary_of_the_language(tmp_path):
    languages = [f"{name}_{kind}" for name in ("java", "python") for kind in ("dictionary", "obfuscated")]
    twin, ids = save_codegen(tmp_path, roberta=True, languages=languages)
    twin.bart.final_logits_bias[0, [not word.isascii() or not word.isalpha() for word in twin.words]] = -30
    torch.save(twin.checkpoint(), tmp_path / "model.pth")
    rows = write_rows(tmp_path / "one.jsonl", ROWS[:1])
    (line,) = predict(tmp_path / "model.pth", rows, "--output-length", 8)
    bart = twin.between("python_obfuscated", "python_dictionary")
    written = bart.generate(torch.tensor(ids[:1]), max_new_tokens=6, num_beams=1, do_sample=False)[0].tolist()
    text = tokenizers.decoders.ByteLevel().decode([twin.words[n] for n in written[1:]])
    assert line["prediction"] == text
    assert_same(vectors(tmp_path / "model.pth", tmp_path, ROWS[:1]), bart.model.encoder(torch.tensor(ids[:1]))[0][:, 0])
    assert evaluate(tmp_path / "model.pth", rows, "--output-length", 8)["task"] == "deobfuscate"


def test_an_index_knows_each_files_language(tmp_path):
    save_codegen(tmp_path)
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.cpp").write_text("int f(int a) { return a + 1; }")
    (tmp_path / "src" / "B.java").write_text("class B {\nint f(int a) { return a+1; }\n}")
    (tmp_path / "query.txt").write_text("int f(int a) { return a + 1; }")
    found = cognate(
        "search", tmp_path / "model.pth", tmp_path / "src", "--code", tmp_path / "query.txt", "--json"
    ).stdout
    first, second = (match["score"] for match in json.loads(found))
    assert first == pytest.approx(1, abs=1e-3)
    assert second < first - 1e-3


def test_a_decoder_for_each_language_and_an_untied_output(tmp_path):
    twin, _ = save_codegen(tmp_path)
    rows = write_rows(tmp_path / "rows.jsonl", ROWS)
    expected = predict(tmp_path / "model.pth", rows, "--to", "java", "--output-length", 8)
    checkpoint = twin.checkpoint(share_inout_emb=False)
    decoder = checkpoint.pop("decoder")
    silent = {**decoder, "module.pred_layer.proj.weight": 0 * decoder["module.embeddings.weight"]}
    torch.save({**checkpoint, "decoder_0": silent, "decoder_1": decoder, "decoder_2": silent}, tmp_path / "model.pth")
    assert predict(tmp_path / "model.pth", rows, "--to", "java", "--output-length", 8) == expected
    assert {line["prediction"] for line in predict(tmp_path / "model.pth", rows, "--to", "cpp")} == {""}
    assert "a decoder for each language" in cognate("predict", tmp_path / "model.pth", rows, status=2).stderr


def test_settings_and_faults_of_the_file(tmp_path):
    twin, _ = save_codegen(tmp_path)
    path = tmp_path / "model.pth"
    for params, message in [
        ({"cape_embeddings": True}, "cape_embeddings"),
        ({"discrete_cape_max": 5}, "discrete_cape_max"),
        ({"spans_emb_encoder": True}, "spans_emb_encoder"),
        ({"tokenization_mode": "sentencepiece"}, "tokenization_mode sentencepiece"),
        ({"tokenization_mode": None, "roberta_mode": True}, "hf:FacebookAI/roberta-base"),
        ({"lang2id": {"a": 1}}, "lang2id"),
    ]:
        torch.save(twin.checkpoint(**params), path)
        assert message in cognate("export", path, "-o", tmp_path / "out", status=2).stderr
    torch.save(twin.checkpoint(tokenization_mode=None), path)
    cognate("export", path, "-o", tmp_path / "first")
    assert json.loads((tmp_path / "first" / "config.json").read_text())["model"]["norm_eps"] == 1e-12
    (tmp_path / "codes").write_text("a b 1\nvocabulary 7\n")
    assert "codes:2: expected two pieces and a count" in cognate("inspect", path, status=2).stderr
    (tmp_path / "codes").unlink()
    assert "fastBPE codes" in cognate("export", path, "-o", tmp_path / "out", status=2).stderr


def test_exports_carry_the_tokenizer_and_the_languages(tmp_path):
    twin, ids = save_codegen(tmp_path)
    expected, rows = first_states(twin, ids), write_rows(tmp_path / "in.jsonl", ROWS)
    for name, format in {"folder": "safetensors", "one.pth": "pytorch", "one.onnx": "onnx"}.items():
        cognate("export", tmp_path / "model.pth", "-o", tmp_path / name, "--format", format)
        assert_same(vectors(tmp_path / name, tmp_path, ROWS), expected)
    options = (rows, "--to", "cpp", "--output-length", 8)
    assert predict(tmp_path / "folder", *options) == predict(tmp_path / "model.pth", *options)
    inputs = {
        "input_ids": ids[:1],
        "attention_mask": [[1] * len(ids[0])],
        "language_ids": [LANGUAGES.index("python_sa")],
    }
    graph = onnxruntime.InferenceSession(tmp_path / "one.onnx")
    assert_same(graph.run(["embedding"], {name: np.array(value) for name, value in inputs.items()})[0], expected[:1])
    cognate("export", tmp_path / "model.pth", "-o", tmp_path / "hf", "--format", "huggingface", status=2)


@pytest.mark.parametrize("name", ["clones", "search", "cross", "types", "names", "deobfuscate", "mlm", "moco"])
def test_its_encoder_serves_every_task(tmp_path, name):
    save_codegen(tmp_path)
    settings = {**{**TASKS, "mlm": MLM, "moco": {}}[name], **FROM_INIT, "init": tmp_path / "model.pth"}
    log = finetune(
        tmp_path / "run", {**settings, "data.tokenizer": tmp_path / "codes", "data.keep_comments": True}
    ).stderr
    assert "(codegen)" in log
    assert ("new: nothing" in log) == (name in ("clones", "search", "names", "deobfuscate"))
    assert 0 < metrics(tmp_path / "run", "loss")[1][0] < 100
    without = {**ROWS[0], "code": ROWS[0]["code"].replace("# all of them", "")}
    kept, dropped = (
        vectors(model, tmp_path, [ROWS[0], without]) for model in (tmp_path / "run", tmp_path / "model.pth")
    )
    assert np.abs(kept[0] - kept[1]).max() > 1e-4 > np.abs(dropped[0] - dropped[1]).max()


def test_both_halves_start_from_a_masked_language_model(tmp_path):
    twin, _ = save_codegen(tmp_path)
    checkpoint = twin.checkpoint()
    del checkpoint["decoder"]
    checkpoint["model"] = checkpoint.pop("encoder")
    torch.save(checkpoint, tmp_path / "model.pth")
    settings = {**TASKS["translate"], **FROM_INIT, "init": tmp_path / "model.pth", "optimizer.lr": 0}
    assert "does not know javascript" in finetune(tmp_path / "unknown", settings, status=2).stderr
    finetune(tmp_path / "run", {**settings, "data.train": write_rows(tmp_path / "rows.jsonl", ROWS)})
    decoder = safetensors.torch.load_file(checkpoints(tmp_path / "run")[-1] / "decoder.safetensors")
    new = {name.split(".")[0] for name, ours in decoder.items() if f"module.{name}" not in checkpoint["model"]}
    assert new == {"encoder_attn", "layer_norm15"}
    for name in ("embeddings.weight", "lang_embeddings.weight", "attentions.1.k_lin.weight", "ffns.0.lin2.bias"):
        assert torch.equal(decoder[name], checkpoint["model"][f"module.{name}"])


def test_only_this_tokenizer_drops_comments(tmp_path, quick):
    assert "only to CodeGen's" in pretrain(tmp_path / "run", {**quick, "data.keep_comments": True}, status=2).stderr


@pytest.mark.skipif("TRANSCODER_FILES" not in os.environ, reason="TRANSCODER_FILES names no folder")
def test_outputs_of_codegens_own_classes(tmp_path):
    folder = Path(os.environ["TRANSCODER_FILES"])
    expected = json.loads((folder / "expected.json").read_text())["rows"]
    rows = [
        {
            "code": row["source"],
            "language": row["language"],
            "target": expected[row["target_row"]]["source"],
            "target_language": row["target_language"],
            "max_length": 22,
        }
        for row in expected
    ]
    path = write_rows(tmp_path / "pairs.jsonl", rows)
    for theirs, tokens, ours in zip(
        expected, probe("code", path), probe("writing", folder / "model.pth", path), strict=True
    ):
        assert (tokens["tokens"], tokens["tokens_with_comments"]) == (theirs["tokens"], theirs["tokens_with_comments"])
        assert (ours["ids"], ours["target_ids"], ours["output"]) == (
            theirs["ids"],
            theirs["target_ids"],
            theirs["greedy_ids"],
        )
        assert_same(ours["loss"], theirs["loss"])
    for pool, key in {"cls": "encoder_first", "mean": "encoder_mean"}.items():
        states = vectors(folder / "model.pth", tmp_path, rows, "--pool", pool)
        np.testing.assert_allclose(states, [row[key] for row in expected], atol=1e-5)
