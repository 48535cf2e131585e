"""Byte-level BPE and WordPiece give the ids of the `tokenizers` library."""

import json
import random

import pytest
import tokenizers
import transformers
from tokenizers import AddedToken, normalizers, pre_tokenizers, processors

from awkward_text import awkward_texts
from harness import cognate, probe, write_rows
from rotary_models import QWEN_WORDS, split_by
from tiny_tokenizers import PROGRAMS, byte_level, word_piece

TEXTS = PROGRAMS + awkward_texts(random.Random(0), 1500)


def check(path, library, folder):
    library.enable_truncation(1024)
    library.no_padding()
    ours = probe("tokens", path, write_rows(folder / "rows.jsonl", [{"code": text} for text in TEXTS]))
    for text, ids, theirs in zip(TEXTS, ours, library.encode_batch(TEXTS), strict=True):
        assert ids == theirs.ids, ascii(text)


def with_added_tokens(library):
    library.add_tokens(
        [
            AddedToken("return", single_word=True),
            AddedToken("ÉT", lstrip=True, rstrip=True),
            AddedToken("<s>x", normalized=False),
            AddedToken("=>", rstrip=True),
        ]
    )
    library.enable_padding(length=20)
    library.enable_truncation(20)


def with_whole_words(library):
    """As Llama 3 has it. Half of the merges are gone, so that it shows."""
    model = json.loads(library.to_str())["model"]
    library.model = tokenizers.models.BPE(
        model["vocab"], [tuple(pair) for pair in model["merges"][::2]], ignore_merges=True
    )


def set_step(name, step):
    return lambda library: setattr(library, name, step)


TEMPLATE = processors.TemplateProcessing("A B $A B", special_tokens=[("A", 0), ("B", 2)])
DIGITS = pre_tokenizers.Sequence([pre_tokenizers.Digits(True), pre_tokenizers.ByteLevel(add_prefix_space=True)])


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (byte_level, None),
        (byte_level, with_added_tokens),
        (byte_level, set_step("pre_tokenizer", DIGITS)),
        (byte_level, set_step("pre_tokenizer", pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False))),
        (byte_level, set_step("normalizer", normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()]))),
        (byte_level, set_step("normalizer", normalizers.NFD())),
        (byte_level, set_step("post_processor", processors.Sequence([processors.ByteLevel(), TEMPLATE]))),
        (byte_level, set_step("post_processor", processors.ByteLevel())),
        (byte_level, set_step("pre_tokenizer", split_by(QWEN_WORDS))),
        (byte_level, set_step("pre_tokenizer", split_by(r"(?<=\s)[a-z]+|[0-9]*"))),
        (byte_level, set_step("pre_tokenizer", split_by(r"[^\s]+", "removed", invert=True))),
        (byte_level, with_whole_words),
        (word_piece, None),
        (word_piece, with_added_tokens),
        (word_piece, set_step("normalizer", normalizers.BertNormalizer(False, False, False, False))),
        (word_piece, set_step("normalizer", normalizers.BertNormalizer(True, True, True, False))),
        (word_piece, set_step("pre_tokenizer", pre_tokenizers.WhitespaceSplit())),
    ],
)
def test_tokenizer_json(tmp_path, make, change):
    library = make()
    if change:
        change(library)
    library.save(str(tmp_path / "tokenizer.json"))
    check(tmp_path / "tokenizer.json", library, tmp_path)


@pytest.mark.parametrize("make", [byte_level, word_piece])
def test_the_older_files_as_windows_saves_them(tmp_path, make):
    library = make()
    library.model.save(str(tmp_path))
    for path in tmp_path.glob("*.txt"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    library.add_tokens(["zzz", "yyy"])
    (tmp_path / "added_tokens.json").write_text(json.dumps({t: library.token_to_id(t) for t in ("yyy", "zzz")}))
    check(tmp_path, library, tmp_path)


def test_a_cased_vocabulary_txt(tmp_path):
    library = word_piece(lowercase=False)
    library.model.save(str(tmp_path))
    (tmp_path / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    check(tmp_path / "vocab.txt", library, tmp_path)


def test_gpt2s_class_cuts_words_as_transformers_does(tmp_path):
    """SmolLM2's tokenizer.json has another way."""
    library = byte_level()
    library.pre_tokenizer = DIGITS
    library.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
    check(tmp_path, transformers.AutoTokenizer.from_pretrained(tmp_path).backend_tokenizer, tmp_path)


def test_unixcoder_gets_its_encoder_mode(tmp_path):
    library = byte_level()
    library.add_special_tokens(["<encoder-only>"])
    library.save(str(tmp_path / "tokenizer.json"))
    [ids] = probe("tokens", tmp_path, write_rows(tmp_path / "rows.jsonl", [{"code": "f()"}]))
    assert ids == library.encode("<encoder-only></s>f()").ids


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (set_step("normalizer", normalizers.Replace("a", "b")), "normalizer Replace"),
        (set_step("pre_tokenizer", pre_tokenizers.Metaspace()), "pre-tokenizer Metaspace"),
        (set_step("pre_tokenizer", split_by("a", "merged_with_next")), "Split with the behavior MergedWithNext"),
        (set_step("model", tokenizers.models.Unigram()), "model type Unigram"),
        (lambda library: setattr(library.model, "dropout", 0.1), "BPE with dropout"),
        (lambda library: setattr(library.model, "byte_fallback", True), "BPE with byte_fallback"),
    ],
)
def test_other_features_are_refused_by_name(tmp_path, change, name):
    library = byte_level()
    change(library)
    library.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "run.yaml").write_text(f"data.tokenizer: {tmp_path / 'tokenizer.json'}")
    assert name in cognate("pretrain", tmp_path / "run.yaml", status=2).stderr


@pytest.mark.parametrize("marker", [-1, 10**6, 1e30])
def test_a_marker_outside_the_vocabulary_is_refused(tmp_path, marker):
    document = json.loads(byte_level().to_str())
    document["post_processor"] = {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", marker]}
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    (tmp_path / "run.yaml").write_text(f"data.tokenizer: {tmp_path / 'tokenizer.json'}")
    assert "a marker outside the vocabulary" in cognate("pretrain", tmp_path / "run.yaml", status=2).stderr
