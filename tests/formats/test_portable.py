"""Each export of each kind, loaded by the library that it is for, gives the vectors of `cognate embed`."""

import json

import onnx
import onnxruntime
import pytest
import sentencepiece
import tokenizers
import torch
import transformers
from sentence_transformers import SentenceTransformer

from harness import cognate, pretrain, probe, write_rows
from released import (
    CONTRACODE_TOKENIZER,
    TEXTS,
    assert_same,
    contracode_model,
    embed,
    hugging_face_model,
    padded,
    save_contracode,
)
from stock_pytorch import StockEncoder
from tiny_tokenizers import PROGRAMS, contracode_pieces

FILES = {"pytorch": "encoder.pth", "onnx": "encoder.onnx", "huggingface": "hf"}


@pytest.fixture(
    scope="module",
    params=["transformer cls", "lstm hidden", "bert max", "lstm weighted_mean", "contracode", "Roberta", "Bert"],
)
def source(request, tmp_path_factory, quick):
    """An export, with its vectors and its ids."""
    folder = tmp_path_factory.mktemp("source")
    model, options = folder / "model", []
    if request.param == "contracode":
        contracode_pieces(folder / CONTRACODE_TOKENIZER)
        model, options = save_contracode(folder / "model.pth", contracode_model("moco")), ["--pool", "max"]
    elif " " in request.param:
        kind, pooling = request.param.split()
        pretrain(model, {**quick, "model.kind": kind, "model.pooling": pooling, "optimizer.lr": 0.03})
    else:
        hugging_face_model(model, request.param, hidden_act="gelu" if request.param == "Bert" else "gelu_new")
    cognate("export", model, "-o", folder / "export", *options)
    limit = json.loads((folder / "export" / "config.json").read_text())["max_length"]
    whole = probe("tokens", folder / "export", write_rows(folder / "rows", [{"code": text} for text in TEXTS]))
    ids = [torch.tensor([*each[:-1][: limit - 1], each[-1]]) for each in whole]
    return folder / "export", embed(model, folder, *options), ids


def export(source, folder, kind, precision):
    cognate("export", source[0], "--format", kind, "--precision", precision, "-o", folder / FILES[kind])
    if precision == "fp32":  # importing it gives the same model, to the byte
        cognate("export", folder / FILES[kind], "-o", folder / "back")
        for path in source[0].iterdir():
            assert (folder / "back" / path.name).read_bytes() == path.read_bytes(), path.name
    return folder / FILES[kind]


def check(vectors, source, precision):
    if precision == "fp32":
        assert_same(vectors, source[1])
    assert torch.cosine_similarity(torch.as_tensor(vectors).float(), source[1]).min() > 0.999


def same_ids(theirs, source):
    """A Unigram tokenizer.json may break a tie between equally likely splits the other way."""
    same = [each == ours.tolist() for each, ours in zip(theirs, source[2], strict=True)]
    assert [len(each) for each in theirs] == [len(each) for each in source[2]]
    assert all(same[:3])
    assert sum(same) >= len(same) - 1
    return same


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_onnx(tmp_path, source, precision):
    path = export(source, tmp_path, "onnx", precision)
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)

    def run(ids, output="embedding"):
        return torch.tensor(session.run([output], {name: each.numpy() for name, each in padded(ids).items()})[0])

    check(run(source[2]), source, precision)
    check(torch.cat([run([each]) for each in source[2]]), source, precision)
    if precision == "fp32" and len(session.get_outputs()) == 3:
        assert_same(run(source[2], "projection"), embed(source[0], tmp_path, "--pool", "projection"))
    library = tokenizers.Tokenizer.from_str(session.get_modelmeta().custom_metadata_map["tokenizer.json"])
    same_ids([encoding.ids for encoding in library.encode_batch(TEXTS)], source)


def test_transformers_pads_and_cuts_for_an_onnx_folder(tmp_path, source):
    cognate("export", source[0], "--format", "onnx", "-o", tmp_path / "out")
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
    same = same_ids(tokenizer(TEXTS, truncation=True)["input_ids"], source)
    batch = tokenizer(TEXTS, padding=True, truncation=True, return_tensors="np")
    vectors = onnxruntime.InferenceSession(tmp_path / "out" / "model.onnx").run(["embedding"], dict(batch))[0]
    assert_same(vectors[same], source[1][same])


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_hugging_face(tmp_path, source, precision):
    folder = str(export(source, tmp_path, "huggingface", precision))
    custom = json.loads((source[0] / "config.json").read_text())["model"]["kind"] != "bert"
    model, faults = transformers.AutoModel.from_pretrained(folder, trust_remote_code=custom, output_loading_info=True)
    assert not any(faults.values())
    assert model.dtype == (torch.float32 if precision == "fp32" else torch.float16)
    if custom:
        with torch.no_grad():
            check(model(**padded(source[2])).pooler_output, source, precision)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=custom)
    same = same_ids(tokenizer(TEXTS, truncation=True)["input_ids"], source)
    vectors = torch.tensor(SentenceTransformer(folder, trust_remote_code=custom, device="cpu").encode(TEXTS))
    check(vectors[same], (source[0], source[1][same]), precision)


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_pytorch(tmp_path, source, precision):
    checkpoint = torch.load(export(source, tmp_path, "pytorch", precision), weights_only=True, mmap=True)
    weights = {name.removeprefix("encoder_q."): tensor for name, tensor in checkpoint["model_state_dict"].items()}
    config = json.loads(checkpoint["config.json"])
    pooling = checkpoint["config"]["pooling"]
    if checkpoint["config"]["encoder_type"] == "bert":
        theirs = transformers.AutoConfig.from_pretrained(export(source, tmp_path, "huggingface", "fp16"))
        model = transformers.AutoModel.from_config(theirs, add_pooling_layer=False).float().eval()
        model.load_state_dict({name: each for name, each in weights.items() if "project_layer" not in name})
        states = [model(each[None]).last_hidden_state[0] for each in source[2]]
        check(torch.stack([each.amax(0) if pooling == "max" else each.mean(0) for each in states]), source, precision)
    else:
        model = StockEncoder(config["model"], config["tokenizer"]["vocab_size"]).eval()
        model.load_state_dict(weights)
        check(model(source[2], pooling), source, precision)
        pieces = sentencepiece.SentencePieceProcessor(model_proto=bytes.fromhex(checkpoint["tokenizer.model.hex"]))
        assert len(pieces) == config["tokenizer"]["vocab_size"]


@pytest.mark.parametrize(("kind", "file"), [("pytorch", "model.pth"), ("onnx", "model.onnx")])
def test_a_path_with_no_extension_is_a_folder_with_the_tokenizer_beside(tmp_path, trained, kind, file):
    for _ in range(2):
        cognate("export", trained, "--format", kind, "--encoder", "key", "-o", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *(file, "config.json", "tokenizer.json", "tokenizer_config.json", "tokenizer.model")
    }
    keys = embed(trained, tmp_path, "--encoder", "key", texts=PROGRAMS)
    assert torch.equal(embed(tmp_path / "out", tmp_path, texts=PROGRAMS), keys)
    assert not torch.equal(embed(trained, tmp_path, texts=PROGRAMS), keys)


def test_a_released_file_is_never_overwritten_nor_a_weight_lost_to_fp16(tmp_path):
    contracode_pieces(tmp_path / CONTRACODE_TOKENIZER)
    weights = contracode_model("moco").state_dict()
    weights["encoder_q.encoder.norm.bias"][0] = 1e6
    path = save_contracode(tmp_path / "model.pth", weights)
    assert "choose another path" in cognate("export", path, "--format=pytorch", "-o", path, status=2).stderr
    assert "range of fp16" in cognate("export", path, "--precision=fp16", "-o", tmp_path / "out", status=2).stderr


def test_a_trained_tokenizer_settles_ties_as_its_export_does(tmp_path, trained):
    cognate("export", trained, "--format", "onnx", "-o", tmp_path / "out")
    library = tokenizers.Tokenizer.from_file(str(tmp_path / "out" / "tokenizer.json"))
    texts = [code[:size] + mark * 3 for code in PROGRAMS for size in (9, 30) for mark in ")=+.&|"]
    ours = probe("tokens", tmp_path / "out", write_rows(tmp_path / "rows", [{"code": text} for text in texts]))
    assert ours == [encoding.ids for encoding in library.encode_batch(texts)]


@pytest.mark.parametrize("kind", ["bert", "lstm"])
def test_an_export_that_transformers_saved_again(tmp_path, quick, kind):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    pretrain(tmp_path / "run", {**quick, "model.kind": kind})
    cognate("export", tmp_path / "run", "--format", "huggingface", "-o", ours)
    assert "both the model and the output" in cognate("export", ours, "-o", ours, status=2).stderr
    for loader in (transformers.AutoModel, transformers.AutoTokenizer):
        loader.from_pretrained(ours, trust_remote_code=True).save_pretrained(theirs)
    (theirs / "tokenizer.model").unlink(missing_ok=True)
    assert "copy it from the export" in cognate("inspect", theirs, status=2).stderr
    (theirs / "tokenizer.model").write_bytes((ours / "tokenizer.model").read_bytes())
    assert_same(embed(theirs, tmp_path), embed(ours, tmp_path))
