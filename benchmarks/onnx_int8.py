"""The speed and the error in onnxruntime of an int8 export, and of onnxruntime's own quantiser on the fp32 one."""

import argparse
import importlib
import json
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from product import COGNATE, measure, read_rows
from runtimes import MAX_LENGTH, open_onnxruntime, open_tokenizer, padded

ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="on the Hugging Face Hub")
    parser.add_argument("functions", type=Path, help="JSON Lines with `code`")
    parser.add_argument("--count", type=int, default=50)
    args = parser.parse_args()
    texts = [row["code"] for row in read_rows(args.functions)[: args.count]]
    inputs = [padded([one.ids]) for one in open_tokenizer(args.model).encode_batch(texts)]

    with tempfile.TemporaryDirectory() as scratch:
        graphs = {name: Path(scratch, f"{name}.onnx") for name in ("fp32", "int8", "quantize_dynamic")}
        export: list[str | Path] = [COGNATE, "export", f"hf:{args.model}", "--format", "onnx"]
        for precision in ("fp32", "int8"):
            measure([*export, "--max-length", str(MAX_LENGTH), "--precision", precision, "-o", graphs[precision]])
        importlib.import_module("onnxruntime.quantization").quantize_dynamic(
            graphs["fp32"], graphs["quantize_dynamic"], ["MatMul"], per_channel=True, reduce_range=True
        )
        runners = {name: open_onnxruntime(graph, threads=2, streams=1) for name, graph in graphs.items()}

    seconds: dict[str, list[float]] = {name: [] for name in runners}
    vectors = {}
    for name in list(runners) * ROUNDS:
        start = time.perf_counter()
        vectors[name] = np.concatenate([runners[name](one) for one in inputs])
        seconds[name].append(time.perf_counter() - start)
    spread = np.linalg.norm(vectors["fp32"] - vectors["fp32"].mean(0), axis=1).mean()
    for name, own in vectors.items():
        speed = statistics.median(seconds["fp32"]) / statistics.median(seconds[name])
        error = float(np.linalg.norm(own - vectors["fp32"], axis=1).mean() / spread)
        print(json.dumps({"graph": name, "speed": round(speed, 2), "error": round(error, 3)}))


if __name__ == "__main__":
    main()
