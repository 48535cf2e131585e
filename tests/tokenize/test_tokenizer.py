import json
import os
import re
from pathlib import Path

import pytest
import sentencepiece

from harness import FUNCTIONS, SOURCE, cognate, ids_of, read_rows
from tiny_tokenizers import contracode_pieces

PROGRAMS = [row["code"] for row in read_rows(FUNCTIONS)] + ["\tif (a)\r\n\n    b = '☃ [MASK] <s>';  \n"]


def test_a_trained_model_is_repeatable_and_the_same_in_python(tmp_path):
    first, second = tmp_path / "first.model", tmp_path / "second.model"
    cognate("tokenizer", SOURCE, FUNCTIONS, "--vocab-size", 550, "-o", first)
    cognate("tokenizer", FUNCTIONS, SOURCE, "--vocab-size", 550, "-o", second)
    assert first.read_bytes() == second.read_bytes()
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(first))
    assert len(pieces) == 550
    ids = ids_of(first, PROGRAMS, tmp_path)
    assert ids == pieces.encode(PROGRAMS, add_bos=True, add_eos=True)
    assert pieces.decode(ids) == PROGRAMS


def test_a_model_laid_out_as_contracodes_gets_its_normalisation(tmp_path):
    pieces = contracode_pieces(tmp_path / "theirs.model")
    normalised = [re.sub(r"[ \t]+", " ", code.replace("\n", " [EOL]")) for code in PROGRAMS]
    assert ids_of(tmp_path / "theirs.model", PROGRAMS, tmp_path) == pieces.encode(
        normalised, add_bos=True, add_eos=True
    )


@pytest.mark.skipif("CONTRACODE_FILES" not in os.environ, reason="CONTRACODE_FILES names no folder")
def test_contracodes_own_model(tmp_path):
    """The folder holds their tokenizer, and an expected.json with `programs`, each with `code` and their `ids`."""
    folder = Path(os.environ["CONTRACODE_FILES"])
    expected = json.loads((folder / "expected.json").read_text())["programs"]
    ids = ids_of(folder / "csnjs_8k_9995p_unigram_url.model", [program["code"] for program in expected], tmp_path)
    assert ids == [program["ids"] for program in expected]
