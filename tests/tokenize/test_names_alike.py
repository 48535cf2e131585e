import json
import random
import re

import numpy as np
import pytest
import sentencepiece
import tokenizers
from sentence_transformers import SentenceTransformer

from alike import alike_tokens
from harness import FUNCTIONS, ROOT, SOURCE, checkpoints, cognate, ids_of, pretrain, read_rows
from tuning import DOCSTRINGS, NAMES, finetune

PROGRAMS = [row["code"] for row in read_rows(FUNCTIONS)]
PARTS = [*"\"'\\/*#.(){}=+ \t\n1$_é", '"""', "//", "/*", "*/", "\r\n", "if", "iffy", "name", "0x1F", "#include"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alike") / "run"
    pretrain(folder, {"data.names_alike": True, "data.vocab_size": 500, "data.max_length": 600})
    cognate("export", folder, "--format", "huggingface", "-o", folder.with_name("export"))
    return folder


def test_what_is_kept(tmp_path):
    cognate("tokenizer", SOURCE, "--names-alike", "--vocab-size", 500, "-o", tmp_path / "alike.model")
    expected = {
        "int total = a.size() + count (b); // sum\n": "intv=v.size()+count(v);",
        '#include <math.h>\nputs("no // name"); /* or\nthis */ x': '#v<v.h>puts("no//name");v',
        'def f(x):\n    """It\'s so."""\n    return x  # it is': "deff(v):returnv",
    }
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "alike.model"))
    assert pieces.decode(ids_of(tmp_path / "alike.model", expected, tmp_path)) == list(expected.values())


def test_python_and_hugging_face_make_the_same_text_of_any_code(tmp_path, run):
    draw = random.Random(0)
    programs = PROGRAMS + ["x" + "".join(draw.choices(PARTS, k=draw.randrange(25))) for _ in range(2000)]
    model = checkpoints(run)[-1] / "tokenizer.model"
    ours = sentencepiece.SentencePieceProcessor(model_file=str(model)).decode(ids_of(model, programs, tmp_path))
    assert ours == [re.sub("[ \t\r\n]", "", "".join(alike_tokens(code))) for code in programs]
    theirs = tokenizers.Tokenizer.from_file(str(run.with_name("export") / "tokenizer.json"))
    assert ours == [theirs.normalizer.normalize_str(code) for code in programs]


def test_an_export_gives_the_same_vectors_in_sentence_transformers(tmp_path, run):
    export = run.with_name("export")
    cognate("embed", export, FUNCTIONS, "-o", tmp_path / "ours.npy")
    theirs = SentenceTransformer(str(export), trust_remote_code=True, device="cpu").encode(PROGRAMS)
    np.testing.assert_allclose(np.load(tmp_path / "ours.npy"), theirs, atol=1e-4)
    assert json.loads(cognate("inspect", export, "--json").stdout)["normalization"] == "names_alike"


def test_a_task_that_needs_names_refuses_it(tmp_path, run):
    assert "makes alike" in finetune(tmp_path / "names", {**NAMES, "data.names_alike": True}, status=2).stderr
    assert "makes alike" in cognate("evaluate", run, "--task=search", "--data", DOCSTRINGS, status=2).stderr


def test_another_tokenizer_decides_for_itself(tmp_path, run, quick):
    assert "keep one" in pretrain(tmp_path / "both", {**quick, "data.names_alike": True}, status=2).stderr
    assert "has a tokenizer" in pretrain(tmp_path / "init", {"init": run, "data.names_alike": True}, status=2).stderr
    cognate("plan", "configs/clones.yaml", f"--set=data.tokenizer={quick['data.tokenizer']}", cwd=ROOT)
