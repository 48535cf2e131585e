"""`cognate embed` beside the fastest of onnxruntime, OpenVINO and llama.cpp, in fp32 and in int8.

It first tries each runtime's models on a few functions, with several batch sizes and ways to use the threads. The
fastest then runs in turn with Cognate. Cognate's time is that of the whole command, while the others' starts once
their model is loaded. llama.cpp takes part if its programs are on the PATH. For the rest, see runtimes.py.
"""

import argparse
import functools
import importlib
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from product import COGNATE, measure, read_rows, write_rows
from runtimes import MAX_LENGTH, open_tokenizer, read_texts
from speed import HERE, MINILM, Figures, compare, run_python

TRIAL_FUNCTIONS = 100
Side = Callable[[Path], Figures]


def prepare(args: argparse.Namespace, rows: Path) -> None:
    """Converts the model for each runtime, unless the folder has that already."""
    if (args.folder / "cognate").exists():
        return
    published = []
    if args.model == MINILM:
        download = importlib.import_module("huggingface_hub").hf_hub_download
        published = ["--graph", download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")]
    measure([sys.executable, HERE / "runtimes.py", "convert", args.model, rows, "--folder", args.folder, *published])
    if shutil.which("llama-quantize"):
        exact = args.folder / "llama-fp32.gguf"
        measure([COGNATE, "export", f"hf:{args.model}", "--format", "gguf", "-o", exact])
        measure(["llama-quantize", exact, args.folder / "llama-int8.gguf", "Q8_0"])
    measure([COGNATE, "export", f"hf:{args.model}", "--max-length", str(MAX_LENGTH), "-o", args.folder / "cognate"])


def ours(args: argparse.Namespace, precision: str, rows: Path) -> Figures:
    command: list[str | Path] = ["env", f"OMP_NUM_THREADS={args.threads}", COGNATE, "embed", args.folder / "cognate"]
    finished = measure([*command, rows, "--device", "cpu", "--precision", precision, "-o", args.folder / "vectors.npy"])
    return {"functions_per_s": len(read_texts(rows)) / finished.seconds, "peak_rss_mib": finished.peak_mib}


def runtime(args: argparse.Namespace, graph: Path, streams: int, batch: int, rows: Path) -> Figures:
    options = "--graph", graph, "--threads", args.threads, "--streams", streams, "--batch", batch
    return run_python(HERE / "runtimes.py", "embed", args.model, rows, *options)


def llama_cpp(args: argparse.Namespace, model: Path, rows: Path) -> Figures:
    """It cuts no text, so it gets them cut. The time of a run on one short text is taken off."""
    texts = read_texts(rows)
    encoded = open_tokenizer(args.model).encode_batch(texts)
    cut = [text[: max(end for _, end in one.offsets)] for text, one in zip(texts, encoded, strict=True)]

    def seconds_for(some: list[str]) -> float:
        (args.folder / "texts.txt").write_text("<cut>".join(some))
        command: list[str | Path] = ["llama-embedding", "-m", model, "-f", args.folder / "texts.txt", "--no-escape"]
        command += ["--embd-separator", "<cut>", "--embd-output-format", "array", "-t", str(args.threads)]
        start = time.perf_counter()
        subprocess.run([*command, "-c", "320", "-b", "320", "-ub", "320"], check=True, capture_output=True)
        return time.perf_counter() - start

    return {"functions_per_s": len(texts) / (seconds_for(cut) - seconds_for(["a"]))}


def fastest_other(args: argparse.Namespace, precision: str, few: Path) -> tuple[str, Side, dict[str, float]]:
    sides: dict[str, Side] = {}
    for model in sorted(args.folder.glob(f"*-{precision}.*")):
        if model.suffix == ".gguf":
            sides[model.name] = functools.partial(llama_cpp, args, model)
        for streams, batch in [(args.threads, 1), (1, 1), (1, 8)] * (model.suffix in (".onnx", ".xml")):
            name = f"{model.name}, {streams} x {batch}"
            sides[name] = functools.partial(runtime, args, model, streams, batch)
    trials = {name: round(side(few)["functions_per_s"], 1) for name, side in sides.items()}
    best = max(trials, key=trials.__getitem__)
    return best, sides[best], trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", type=Path, help="JSON Lines with `code`")
    parser.add_argument("folder", type=Path, help="keeps this model's conversions")
    parser.add_argument("--model", default=MINILM, help="on the Hugging Face Hub")
    parser.add_argument("--precision", nargs="+", choices=["fp32", "int8"], default=["fp32", "int8"])
    parser.add_argument("--count", type=int, default=5000, help="functions to embed")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    functions = [{"code": row["code"]} for row in read_rows(args.functions)[: args.count]]
    rows = write_rows(args.folder / "functions.jsonl", functions)
    few = write_rows(args.folder / "few.jsonl", functions[:TRIAL_FUNCTIONS])
    prepare(args, few)
    for precision in args.precision:
        name, side, trials = fastest_other(args, precision, few)
        sides = {"cognate": functools.partial(ours, args, precision, rows), name: functools.partial(side, rows)}
        print(json.dumps({"precision": precision, **compare(dict(sides), args.rounds), "trials": trials}), flush=True)


if __name__ == "__main__":
    main()
