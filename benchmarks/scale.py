"""Time to the first step and peak memory, as a corpus grows by repeating its rows. Prints a JSON line for each size."""

import argparse
import gzip
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from product import measure, pretrain_command, read_metrics


def write_repeated(source: Path, count: int, target: Path) -> None:
    """Gzip members can follow one another, so the whole copies need no compressing."""
    packed = source.read_bytes()
    with gzip.open(source) as stream:
        rows = sum(1 for _ in stream)
    with target.open("wb") as out, gzip.open(source) as stream:
        for _ in range(count // rows):
            out.write(packed)
        with gzip.GzipFile(fileobj=out, mode="wb") as rest:
            for _ in range(count % rows):
                rest.write(stream.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines in gzip")
    parser.add_argument("tokenizer")
    parser.add_argument("--sizes", type=int, nargs="+", default=[200_000, 2_000_000])
    parser.add_argument("--steps", type=int, default=200, help="enough for the whole corpus to be read meanwhile")
    args = parser.parse_args()

    for size in args.sizes:
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
            corpus, run = Path(scratch, "corpus.jsonl.gz"), Path(scratch, "run")
            write_repeated(args.corpus, size, corpus)
            settings = {
                "data.train": corpus,
                "data.tokenizer": args.tokenizer,
                "train.steps": args.steps,
                "log.every": 1,
            }
            start = time.perf_counter()
            running = pool.submit(measure, pretrain_command("cpu.yaml", run, settings))
            metrics = run / "metrics.jsonl"
            while not running.done() and not (metrics.exists() and metrics.stat().st_size):
                time.sleep(0.01)
            first_step = time.perf_counter() - start
            finished, last = running.result(), read_metrics(run)[-1]
            result = {
                "examples": size,
                "first_step_done_s": round(first_step, 2),
                "peak_rss_mib": finished.peak_mib,
                "tokens_per_s": round(last["tokens"] / last["seconds"]),
            }
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
