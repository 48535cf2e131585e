"""The memory of reading Parquet for a run as the file grows, and of mining negatives. Prints JSON Lines."""

import argparse
import json
import sys
import tempfile
from importlib import import_module as load
from pathlib import Path

from product import COGNATE, measure, read_rows, training_command


def write_pairs(rows: list[dict[str, str]], count: int, path: Path) -> Path:
    """The rows again and again, each time with another number in them, in one row group."""
    numbered = ((n, rows[n % len(rows)]) for n in range(count))
    pairs = [{"docstring": f"{n} {row['docstring']}", "code": f"{n}; {row['code']}"} for n, row in numbered]
    load("pyarrow.parquet").write_table(load("pyarrow").Table.from_pylist(pairs), path, row_group_size=count)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="what `cognate mine` wrote")
    parser.add_argument("--model", default="hf:sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--max-length", default="256")
    parser.add_argument("--count", type=int, default=200_000)
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.write:
        write_pairs(read_rows(args.pairs), args.count, args.write)
        return

    with tempfile.TemporaryDirectory() as scratch:

        def table(count: int) -> Path:
            """Another process writes it, since a child's peak starts at its parent's size."""
            path = Path(scratch, f"{count}.parquet")
            measure([sys.executable, __file__, args.pairs, "--count", str(count), "--write", path])
            return path

        for count in (args.count // 2, args.count * 5):
            settings = {"data.train": table(count), "init": args.model, "task.hard_negatives": 0}
            command = training_command("plan", "search.yaml", Path(scratch, "plan"), settings)
            finished = measure(command)
            print(
                json.dumps({"parquet_rows": count, "seconds": round(finished.seconds), "peak_mib": finished.peak_mib})
            )
        flags = ["--model", args.model, "--max-length", args.max_length, "-o", f"{scratch}/mined.jsonl"]
        finished = measure([COGNATE, "mine", table(args.count), *flags])
        print(json.dumps({"mined": args.count, "seconds": round(finished.seconds), "peak_mib": finished.peak_mib}))


if __name__ == "__main__":
    main()
