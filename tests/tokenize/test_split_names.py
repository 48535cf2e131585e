"""Tokenizers that split names, against the `tokenizers` library on what they export."""

import random

import pytest
import sentencepiece
import tokenizers

from harness import FUNCTIONS, checkpoints, cognate, ids_of, pretrain
from released import hugging_face_model

ALPHABET = [*"aabBBC1_ \n\t.(;$", "É", "é", "XML", "VAR_0"]
TEXTS = ["".join(random.Random(seed).choices(ALPHABET, k=seed % 24)) + "x" for seed in range(200)]


@pytest.mark.parametrize("start", ["new", "sentencepiece", "Bert", "Roberta"])
def test_an_export_splits_as_cognate_does(tmp_path, quick, start):
    settings = {"data.split_names": True, "train.steps": 1, "data.max_length": 64}
    if start in ("Bert", "Roberta"):
        hugging_face_model(tmp_path / "base", start)
        settings |= {"init": tmp_path / "base", "model.layers": None, "model.width": None}
    pretrain(tmp_path / "run", {**settings, **(quick if start == "sentencepiece" else {})})
    cognate("export", tmp_path / "run", "-o", tmp_path / "out", "--format", "huggingface")
    library = tokenizers.Tokenizer.from_file(str(tmp_path / "out" / "tokenizer.json"))
    library.no_truncation()
    for model in (tmp_path / "out", checkpoints(tmp_path / "run")[-1]):
        assert ids_of(model, TEXTS, tmp_path) == [one.ids for one in library.encode_batch(TEXTS)]
    alike = ids_of(tmp_path / "out", ["parseXMLItem2Count()", "parse_xml_item2\n count ( )"], tmp_path)
    assert alike[0] == alike[1]


def test_the_same_data_section_serves_the_next_run(tmp_path, quick, trained):
    settings = {**quick, "data.split_names": True, "train.steps": 1}
    assert "changes how the model in init reads" in pretrain(tmp_path / "first", {**settings, "init": trained}).stderr
    assert "changes how" not in pretrain(tmp_path / "second", {**settings, "init": tmp_path / "first"}).stderr


def test_the_command_and_what_it_excludes(tmp_path):
    cognate("tokenizer", FUNCTIONS, "--split-names", "--vocab-size", 500, "-o", tmp_path / "tokenizer.model")
    camel, plain, placeholder = ids_of(tmp_path / "tokenizer.model", ["itemCount", "item count", "VAR_12"], tmp_path)
    assert camel == plain
    assert len(placeholder) == 3
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "tokenizer.model"))
    (ids,) = ids_of(tmp_path / "tokenizer.model", ["self.parseXMLItem(item_count) ;\n$2nd É"], tmp_path)
    assert pieces.decode(ids) == " self . parse xml item ( item count );$ 2nd é"
    both = {"data.split_names": True, "data.names_alike": True}
    assert "remove one" in pretrain(tmp_path / "run", both, status=2).stderr
