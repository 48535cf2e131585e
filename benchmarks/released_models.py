"""Holds real models to the libraries that they come from, and their exports to the libraries that they are for.

    python benchmarks/released_models.py FUNCTIONS.jsonl.gz MODEL...

A MODEL is anything that `cognate` takes. It needs the programs of `scripts/build --tests`.
"""

import argparse
import gzip
import importlib
import itertools
import json
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from awkward_text import awkward_texts, every_character
from product import COGNATE

# By name, since these have no types, or types that take minutes to check.
onnxruntime, sentence_transformers, tokenizers, torch, transformers = map(
    importlib.import_module, ["onnxruntime", "sentence_transformers", "tokenizers", "torch", "transformers"]
)
Vectors = NDArray[np.float32]
PROBE_LENGTH = 1024


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def as_corpus(texts: Sequence[str], scratch: Path) -> Path:
    path = scratch / "texts.jsonl"
    path.write_text("".join(json.dumps({"code": text}) + "\n" for text in texts))
    return path


def equal_ids(ours: Path, theirs: Path, texts: Sequence[str], scratch: Path) -> list[bool]:
    """`ours` holds a tokenizer for Cognate, and `theirs` a tokenizer.json for the library."""
    library = tokenizers.Tokenizer.from_file(str(theirs / "tokenizer.json"))
    library.enable_truncation(PROBE_LENGTH)
    library.no_padding()
    lines = run(COGNATE.with_name("probe"), "tokens", ours, as_corpus(texts, scratch)).splitlines()
    return [json.loads(line) == library.encode(text).ids for line, text in zip(lines, texts, strict=True)]


def compare(name: str, theirs: Vectors, ours: Vectors) -> None:
    theirs = theirs.astype(np.float32)
    cosines = (theirs * ours).sum(1) / np.linalg.norm(theirs, axis=1) / np.linalg.norm(ours, axis=1)
    print(f"  {name}: largest difference {np.abs(theirs - ours).max():.1e}, least cosine {cosines.min():.6f}")


def check_tokenizer(folder: Path, functions: list[str], scratch: Path) -> None:
    older = scratch / "older"
    older.mkdir()
    for name in ("vocab.json", "merges.txt", "vocab.txt", "tokenizer_config.json"):
        if (folder / name).exists():
            (older / name).symlink_to((folder / name).resolve())
    awkward = awkward_texts(random.Random(0), 10_000)
    for name, ours, texts in [
        ("functions", folder, functions),
        ("awkward texts", folder, awkward),
        ("texts of every character", folder, every_character()),
        ("functions and awkward texts, from the older files", older, functions + awkward),
    ]:
        print(f"  equal ids on {sum(equal_ids(ours, folder, texts, scratch))} of {len(texts)} {name}")


def mean_states(folder: Path, texts: Sequence[str], max_length: int) -> Vectors:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    with torch.no_grad():
        inputs = (tokenizer(text, truncation=True, max_length=max_length, return_tensors="pt") for text in texts)
        return np.concatenate([model(**each).last_hidden_state.mean(1).numpy() for each in inputs])


def onnx_vectors(file: Path, texts: Sequence[str]) -> Vectors:
    session = onnxruntime.InferenceSession(file)
    library = tokenizers.Tokenizer.from_str(session.get_modelmeta().custom_metadata_map["tokenizer.json"])
    library.enable_padding()
    batch = library.encode_batch(texts)
    inputs = {"input_ids": [each.ids for each in batch], "attention_mask": [each.attention_mask for each in batch]}
    vectors: Vectors = session.run(["embedding"], inputs)[0]
    return vectors


def check(model: str, functions: list[str], count: int, scratch: Path) -> None:
    facts: dict[str, Any] = json.loads(run(COGNATE, "inspect", model, "--json"))
    print(f"{model}: {facts['kind']}, {facts['tokenizer']}")
    plain, exported = scratch / "plain", scratch / "exported"
    run(COGNATE, "export", model, "-o", plain)
    run(COGNATE, "export", model, "--format", "huggingface", "-o", exported)
    same = equal_ids(plain, exported, functions, scratch)
    print(f"  the exported tokenizer gives equal ids on {sum(same)} of {len(functions)} functions")

    texts = [text for text, equal in zip(functions, same, strict=True) if equal and text == text.strip()][:count]
    run(COGNATE, "embed", model, as_corpus(texts, scratch), "-o", scratch / "ours.npy")
    ours = np.load(scratch / "ours.npy")
    if (Path(model) / "tokenizer.json").exists():
        check_tokenizer(Path(model), functions, scratch)
        compare("transformers, on the original", mean_states(Path(model), texts, facts["max_length"]), ours)
    for precision in ("fp32", "fp16"):
        for kind, path in (("huggingface", exported), ("onnx", scratch / "exported.onnx")):
            run(COGNATE, "export", model, "--format", kind, "--precision", precision, "-o", path)
        loaded = sentence_transformers.SentenceTransformer(
            str(exported), trust_remote_code=facts["kind"] != "bert", model_kwargs={"dtype": torch.float32}
        )
        compare(f"sentence-transformers, {precision}", loaded.encode(texts, batch_size=4), ours)
        compare(f"onnxruntime, {precision}", onnx_vectors(scratch / "exported.onnx", texts), ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `code`, in gzip")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--functions", type=int, default=10_000, help="how many to compare ids on")
    parser.add_argument("--vectors", type=int, default=16, help="how many to compare vectors on")
    arguments = parser.parse_args()
    with gzip.open(arguments.corpus, "rt") as lines:
        functions = [json.loads(line)["code"] for line in itertools.islice(lines, arguments.functions)]
    for model in arguments.models:
        with tempfile.TemporaryDirectory() as scratch:
            check(model, functions, arguments.vectors, Path(scratch))


if __name__ == "__main__":
    main()
