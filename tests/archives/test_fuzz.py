"""Damaged files are refused or read within their bounds. FUZZ_ROUNDS lengthens the run, as for sanitizers."""

import io
import os
import re
import subprocess

import onnx
import pytest
import safetensors.torch
import sentencepiece
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from harness import BIN

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 10_000))
GRID = torch.arange(12.0).view(3, 4)


def torch_files(folder):
    state = {"a": GRID, "b": {"view": GRID.T[1:], 3: [GRID.half(), torch.nn.Parameter(GRID[0])]}, "step": 7}
    torch.save(state, folder / "legacy", _use_new_zipfile_serialization=False)
    torch.save(state, folder / "zip")
    # Without checksums, damage to the pickle gets as far as the reader of tensors.
    whole = (folder / "zip").read_bytes()
    (folder / "unchecked").write_bytes(re.sub(rb"(?s)(PK\x01\x02.{12}).{4}", b"\\1\0\0\0\0", whole))


def other_weights(folder):
    safetensors.torch.save_file({"a": GRID, "b": GRID.long(), "c": GRID[:0].half()}, folder / "safe", {"k": "v"})
    graph = onnx.helper.make_graph([], "g", [], [], [onnx.numpy_helper.from_array(GRID.numpy(), n) for n in "ab"])
    model = onnx.helper.make_model(graph, producer_name="cognate")
    onnx.helper.set_model_props(model, {"k": "v"})
    onnx.save(model, folder / "model.onnx")


def tokenizer_files(folder):
    vocabulary = {piece: index for index, piece in enumerate(["<s>", "</s>", "?", "a", "b", "ab", "##b", "Ġ", "Ġa"])}
    bpe = Tokenizer(models.BPE(vocabulary, [("a", "b"), ("Ġ", "a")]))
    bpe.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
    bpe.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Digits(), pre_tokenizers.ByteLevel()])
    bpe.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    words = Tokenizer(models.WordPiece(vocabulary, unk_token="?"))
    words.normalizer, words.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    words.post_processor = processors.BertProcessing(("</s>", 1), ("<s>", 0))
    for name, library in (("bpe", bpe), ("words", words)):
        library.add_tokens(["<mask>", "=>"])
        library.save(str(folder / f"tokenizer_{name}"), pretty=False)
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a ab return"]),
        model_writer=model,
        vocab_size=12,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    (folder / "tokenizer_pieces").write_bytes(model.getvalue())


@pytest.mark.parametrize("write", [torch_files, other_weights, tokenizer_files])
def test_mutations(tmp_path, write):
    write(tmp_path)
    command = [BIN / "model_fuzz", os.environ.get("SEED", "1"), str(ROUNDS), *sorted(tmp_path.iterdir())]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr
    print(done.stdout)
    assert 0.2 * ROUNDS < int(done.stdout.split()[0]) < 0.99 * ROUNDS
