"""The sentence-transformers and onnxruntime sides of speed.py, in fp32. Loading the model is left untimed."""

import argparse
import importlib
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

# By name, since these have no types, or types that take minutes to check.
load = importlib.import_module
MAX_LENGTH = 256
PAIRS_IN_A_STEP = 256


def chunk_size(args: argparse.Namespace) -> int:
    """Sequences in a pass. On a CPU, few are faster than the libraries' 32, since they stay in cache."""
    return int(args.chunk or (8 if args.device == "cpu" else 128))


def load_model(args: argparse.Namespace) -> Any:
    load("torch").set_num_threads(args.threads)
    model = load("sentence_transformers").SentenceTransformer(args.model, device=args.device).float()
    model.max_seq_length = MAX_LENGTH
    return model


def finetune(args: argparse.Namespace, pairs: list[list[str]]) -> dict[str, float]:
    model = load_model(args).train()
    losses = load("sentence_transformers.sentence_transformer.losses")
    loss = losses.CachedMultipleNegativesRankingLoss(model, mini_batch_size=chunk_size(args))
    adam = load("torch").optim.AdamW(model.parameters(), lr=2e-5, fused=True)
    to_device = load("sentence_transformers.util").batch_to_device
    for step, first in enumerate(range(0, len(pairs), PAIRS_IN_A_STEP)):
        if step <= args.untimed:
            tokens, start = 0, time.perf_counter()
        batch = pairs[first : first + PAIRS_IN_A_STEP]
        if args.sort:
            batch.sort(key=lambda pair: sum(map(len, model.tokenizer(pair, truncation=True)["input_ids"])))
        views = zip(*batch, strict=True)
        features = [to_device(model.preprocess(list(view)), args.device) for view in views]
        adam.zero_grad()
        loss(features, None).backward()
        adam.step()
        tokens += sum(int(view["attention_mask"].sum()) for view in features)  # waits for the device
    figures = {"tokens": tokens, "tokens_per_s": tokens / (time.perf_counter() - start)}
    return figures | ({"gpu_mib": load("torch").cuda.max_memory_reserved() / 2**20} if args.device == "cuda" else {})


def sentence_transformers(args: argparse.Namespace, rows: list[dict[str, str]]) -> dict[str, float]:
    model = load_model(args)
    start = time.perf_counter()
    model.encode([row["code"] for row in rows], batch_size=chunk_size(args))  # it sorts by length
    return {"functions_per_s": len(rows) / (time.perf_counter() - start)}


def onnxruntime(args: argparse.Namespace, rows: list[dict[str, str]]) -> dict[str, float]:
    runtime = load("onnxruntime")
    provider = f"{args.device.upper()}ExecutionProvider"
    options = runtime.SessionOptions()
    options.intra_op_num_threads = args.threads
    download = load("huggingface_hub").hf_hub_download
    graph = args.graph or download("Xenova/" + args.model.split("/")[1], "onnx/model.onnx")
    session = runtime.InferenceSession(
        graph, options, providers=[(provider, {"use_tf32": 0} if args.device == "cuda" else {})]
    )
    if session.get_providers()[0] != provider:
        raise SystemExit(f"onnxruntime could not start its {provider}; see its messages above")
    tokenizer = load("tokenizers").Tokenizer.from_file(download(args.model, "tokenizer.json"))
    tokenizer.enable_truncation(MAX_LENGTH)
    tokenizer.no_padding()

    start = time.perf_counter()
    sequences = sorted((one.ids for one in tokenizer.encode_batch([row["code"] for row in rows])), key=len)[::-1]
    vectors = []
    for first in range(0, len(sequences), chunk_size(args)):
        chunk = sequences[first : first + chunk_size(args)]
        ids = np.array([one + [0] * (len(chunk[0]) - len(one)) for one in chunk])
        mask = np.array([[1] * len(one) + [0] * (len(chunk[0]) - len(one)) for one in chunk])
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        output = session.run(None, {one.name: given[one.name] for one in session.get_inputs()})[0]
        vectors += [own[: len(one)].mean(0) if own.ndim == 2 else own for own, one in zip(output, chunk, strict=True)]
    return {"functions_per_s": len(vectors) / (time.perf_counter() - start)}


def main() -> None:
    works: dict[str, Any] = {work.__name__: work for work in (finetune, sentence_transformers, onnxruntime)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=works)
    parser.add_argument("model")
    parser.add_argument("rows", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--graph", help="an ONNX file of the model, instead of Xenova's")
    parser.add_argument("--chunk", type=int, help="sequences in a pass")
    parser.add_argument("--untimed", type=int, default=0, help="steps of fine-tuning before the clock starts")
    parser.add_argument("--sort", action="store_true", help="sort each step's pairs by length, to spare padding")
    args = parser.parse_args()
    with args.rows.open() as lines:
        print(json.dumps(works[args.work](args, [json.loads(line) for line in lines])))


if __name__ == "__main__":
    main()
