"""BERT and RoBERTa, however they are saved, give the outputs of transformers."""

import json

import pytest
import safetensors.torch
import torch
import transformers
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from harness import checkpoints, cognate, metrics, pretrain, probe, write_rows
from released import TEXTS, assert_same, edit, embed, hugging_face_model, mean_states, scramble


@pytest.mark.parametrize(("family", "activation"), [("Roberta", "gelu"), ("Bert", "relu"), ("Bert", "gelu_new")])
def test_outputs_and_gradients(tmp_path, family, activation):
    model, library = hugging_face_model(tmp_path, family, hidden_act=activation, layer_norm_eps=1e-3)
    probe("gradients", tmp_path, write_rows(tmp_path / "rows", [{"code": t} for t in TEXTS]), "mean", tmp_path / "out")
    ours = safetensors.torch.load_file(tmp_path / "out")
    for embedding in (model.embeddings.word_embeddings, model.embeddings.position_embeddings):
        embedding.padding_idx = None  # which would keep a gradient from its row
    expected = mean_states(model, library)
    expected.sin().sum().backward()
    assert_same(ours.pop("output"), expected)
    gradients = {name: tensor.grad for name, tensor in model.named_parameters() if tensor.grad is not None}
    torch.testing.assert_close(ours, gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("family", ["Bert", "Roberta"])
def test_the_older_files(tmp_path, family):
    """As CodeBERT is released."""
    model, library = hugging_face_model(tmp_path, family, "ForMaskedLM")
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "tokenizer.json").unlink()
    library.model.save(str(tmp_path))
    weights = {
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): tensor
        for name, tensor in model.state_dict().items()
    }
    torch.save(weights, tmp_path / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    assert_same(embed(tmp_path, tmp_path), mean_states(model.base_model, library))


@pytest.mark.parametrize(
    ("family", "setting"), [("Roberta", {"add_prefix_space": True}), ("Bert", {"do_lower_case": False})]
)
def test_the_tokenizers_config_comes_before_its_json(tmp_path, family, setting):
    hugging_face_model(tmp_path, family)
    texts = ["Return X", "function F"]
    rows = write_rows(tmp_path / "rows", [{"code": text} for text in texts])
    before = probe("tokens", tmp_path, rows)
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(setting))
    theirs = transformers.AutoTokenizer.from_pretrained(tmp_path)(texts)["input_ids"]
    assert probe("tokens", tmp_path, rows) == theirs != before
    edit(tmp_path / "tokenizer_config.json", truncation_side="left")
    assert "truncation_side" in cognate("inspect", tmp_path, status=2).stderr


def test_a_tokenizer_that_is_far_too_small_is_pointed_out(tmp_path):
    hugging_face_model(tmp_path, "Bert", vocab_size=5000)
    assert "5000 embeddings, but the tokenizer has only" in cognate("inspect", tmp_path).stderr


def test_shards_in_bf16(tmp_path):
    model, library = hugging_face_model(tmp_path, "Bert")
    (tmp_path / "model.safetensors").unlink()
    model.bfloat16().save_pretrained(tmp_path, max_shard_size="5KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    assert_same(embed(tmp_path, tmp_path), mean_states(model.float(), library))


@pytest.mark.parametrize("pooling", ["mean", "max", "cls"])
def test_sentence_transformers_pooling_and_length(tmp_path, pooling):
    hugging_face_model(tmp_path / "base", "Bert")
    parts = [modules.Transformer(str(tmp_path / "base"), max_seq_length=30), modules.Pooling(16, pooling)]
    theirs = SentenceTransformer(modules=parts, device="cpu")
    theirs.save(str(tmp_path / "saved"), create_model_card=False)
    assert_same(embed(tmp_path / "saved", tmp_path), theirs.encode(TEXTS))
    assert_same(embed(tmp_path / "saved" / "model.safetensors", tmp_path), theirs.encode(TEXTS))
    (tmp_path / "saved" / "modules.json").write_text('[{"path": "2_LSTM", "type": "models.LSTM"}]')
    assert "module models.LSTM" in cognate("inspect", tmp_path / "saved", status=2).stderr


def test_what_is_not_a_stock_encoder_is_refused_by_name(tmp_path):
    hugging_face_model(tmp_path, "Roberta")
    original = (tmp_path / "config.json").read_text()
    for key, value, message in [
        ("model_type", "mpnet", "architecture mpnet"),
        ("position_embedding_type", "relative_key", "relative_key"),
        ("hidden_act", "mish", "activation mish"),
        ("is_decoder", True, "is_decoder"),
        ("num_hidden_layers", 1, "no place for encoder.layer.1"),
        ("num_hidden_layers", 3, "encoder.layer.2.attention.self.query.weight is missing"),
        ("num_attention_heads", 5, "config.json: model.heads is 5"),
        ("max_position_embeddings", 2, "positions"),
        ("intermediate_size", 25, "has shape [24, 16]"),
    ]:
        edit(tmp_path / "config.json", **{key: value})
        assert message in cognate("inspect", tmp_path, status=2).stderr
        (tmp_path / "config.json").write_text(original)
    (tmp_path / "model.safetensors").unlink()
    assert "has no model.safetensors" in cognate("inspect", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("file", "prefix", "maker"),
    [
        ("t_bert.pt", "cbert.", "tracebert"),
        ("pytorch_model.bin", "encoder.", "codexglue"),
        ("pytorch_model.bin", "encoder.roberta.", "codexglue"),
    ],
)
def test_fine_tuned_state_dicts_give_their_encoder(tmp_path, file, prefix, maker):
    base, folder = tmp_path / "base", tmp_path / "tuned"
    model, library = hugging_face_model(base, "Roberta", hidden_size=128, layer_norm_eps=1e-5)
    text = {f"nbert.{name}": tensor.clone() for name, tensor in model.state_dict().items() if prefix == "cbert."}
    text_vectors = mean_states(model, library)
    weights = {prefix + name: tensor for name, tensor in scramble(model).state_dict().items()}
    folder.mkdir()
    torch.save({**text, **weights, "decoder.norm.weight": torch.ones(2)}, folder / file)

    assert "hf:microsoft/codebert-base" in cognate("export", folder, "-o", tmp_path / "out", status=2).stderr
    assert_same(embed(folder, tmp_path, "--tokenizer", base), mean_states(model, library))
    if text:
        assert_same(embed(folder, tmp_path, "--tokenizer", base, "--encoder", "text"), text_vectors)
    (base / "config.json").unlink()
    done = cognate("inspect", folder / file, "--tokenizer", base)
    assert "with 2 attention heads" in done.stderr
    assert maker in done.stdout
    assert_same(embed(folder / file, tmp_path, "--tokenizer", base), mean_states(model, library))


@pytest.mark.parametrize(("family", "objective"), [("Roberta", "moco"), ("Bert", "hybrid"), ("Roberta", "hybrid")])
def test_pretraining_continues(tmp_path, family, objective):
    base, run = tmp_path / "base", tmp_path / "run"
    model, library = hugging_face_model(base, family, "ForMaskedLM")
    settings = {"init": base, "objective.kind": objective, "optimizer.lr": 0, "model.pooling": "cls"}
    assert "at most 6" in pretrain(run, settings, status=2).stderr
    assert "new: project_layer;" in pretrain(run, {**settings, "data.max_length": 64}).stderr
    assert metrics(run, "step")[0] == (1,)
    library.enable_truncation(64)
    assert_same(embed(run, tmp_path, "--pool", "mean"), mean_states(model.base_model, library))
    if objective == "hybrid":
        head = safetensors.torch.load_file(checkpoints(run)[-1] / "mlm_head.safetensors")
        assert_same(head["bias"], model.get_output_embeddings().bias)
    cognate("resume", run, "--set", "train.steps=4", "--set", "optimizer.lr=0.1")
    assert not torch.allclose(embed(run, tmp_path, "--pool", "mean"), mean_states(model.base_model, library))
