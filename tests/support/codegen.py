"""Tiny checkpoints of CodeGen's, with the ids that independent libraries give."""

import json
import re

import tokenizers
import torch

from bart_twin import END, Twin
from harness import probe, write_rows
from tiny_tokenizers import byte_level

ROWS = [
    {"language": "python", "code": 'def total(xs):\n    # all of them\n    return sum(xs) + len("a b") + VAR_0\n'},
    {"language": "java", "code": "int total(int[] xs) { return xs.length + FUNC_1('x'); /* é */ }"},
    {"language": "cpp", "code": 'int total(std::vector<int> xs) { puts("total ☃"); return xs.size(); }'},
    {"language": "python", "code": "def f():\n    pass\n"},
]
LANGUAGES = ["cpp_sa", "java_sa", "python_sa"]
PLACEHOLDERS = ["VAR_0", "FUNC_1"]


def code_words(folder, rows):
    return [" ".join(line["tokens"]).split() for line in probe("code", write_rows(folder / "code.jsonl", rows))]


def fast_bpe(folder):
    """Writes the codes, and gives the dictionary and a function from words to pieces."""
    library = tokenizers.Tokenizer(tokenizers.models.BPE(end_of_word_suffix="</w>"))
    library.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=130, end_of_word_suffix="</w>", show_progress=False)
    library.train_from_iterator([" ".join(words) for words in code_words(folder, ROWS)], trainer)
    model = json.loads(library.to_str())["model"]
    (folder / "codes").write_text("".join(f"{left} {right} 7\n" for left, right in model["merges"]))

    def spelt(piece):
        return piece.removesuffix("</w>") if piece.endswith("</w>") else piece + "@@"

    def split(words):
        return [
            p for word in words for p in ([word] if word in PLACEHOLDERS else map(spelt, library.encode(word).tokens))
        ]

    return sorted({spelt(piece) for piece in model["vocab"] if "☃" not in piece} - set(PLACEHOLDERS)), split


def roberta_bpe(folder):
    library = byte_level()
    library.save(str(folder / "tokenizer.json"))

    def split(words):
        parts = re.split(f"({'|'.join(PLACEHOLDERS)})", " ".join(words))
        encoded = (
            [part] if part in PLACEHOLDERS else library.encode(part, add_special_tokens=False).tokens for part in parts
        )
        return [piece for pieces in encoded for piece in pieces]

    return sorted(piece for piece in library.get_vocab() if not piece.startswith("<") or len(piece) == 1), split


def save_codegen(folder, roberta=False, languages=LANGUAGES, **params):
    """Gives the model, and the ids of each of ROWS."""
    words, split = (roberta_bpe if roberta else fast_bpe)(folder)
    twin = Twin([*PLACEHOLDERS, *words], languages, width=16, layers=2, heads=2, roberta=roberta)
    twin.bart.final_logits_bias[0, END] += 1.5  # so that some outputs end
    torch.save(twin.checkpoint(**params), folder / "model.pth")
    ids = {word: number for number, word in enumerate(twin.words)}
    return twin, [[END, *(ids.get(piece, 3) for piece in split(words)), END] for words in code_words(folder, ROWS)]
