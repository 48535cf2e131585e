"""Variants per second of `cognate augment` with its default transforms, on one core, reading and writing included."""

import argparse
import json
import os
import tempfile
from pathlib import Path

from product import COGNATE, measure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--variants", type=int, default=20)
    args = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "variants.jsonl")
        finished = measure([COGNATE, "augment", args.corpus, "--variants", str(args.variants), "-o", output])
        with output.open("rb") as rows:
            variants = sum(len(json.loads(row)) - 1 for row in rows)
    speed = round(variants / finished.seconds)
    print(json.dumps({"variants": variants, "variants_per_s": speed, "peak_rss_mib": finished.peak_mib}))


if __name__ == "__main__":
    main()
