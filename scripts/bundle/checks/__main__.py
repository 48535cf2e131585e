"""Checks this bundle on this host, goes on past a failure, and writes one report.

With no GPU it runs what it can on the CPU, and lists the rest as skipped. The card should be otherwise idle.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from checks import correctness, memory, speed
from checks.host import Host
from checks.report import Report

Checks = dict[str, Callable[[Host], str]]
PROCESSORS_FOR_A_CHECK = 3
MOST_AT_ONCE = 6

FIRST: Checks = {"doctor": correctness.doctor}  # always, since the others ask it about the cards
TOGETHER: Checks = {
    "kernels on the GPU": partial(correctness.kernels, on_gpu=True),
    "kernels on the CPU": partial(correctness.kernels, on_gpu=False),
    **{
        f"pretraining, {kind}, {precision}": partial(correctness.pretraining, kind=kind, precision=precision)
        for kind, precisions in {"transformer": ("fp32", "fp16", "bf16"), "lstm": ("fp32", "fp16")}.items()
        for precision in precisions
    },
    **{f"fine-tuning, {task}": partial(correctness.finetuning, task=task) for task in correctness.TASKS},
    "loss scaling": correctness.overflow,
    "collectives, one rank": partial(correctness.collectives, all_cards=False),
    "the path for old cards": correctness.old_cards,
}
ALONE: Checks = {
    "collectives, all cards": partial(correctness.collectives, all_cards=True),
    "the recipe beside the CPU": correctness.recipe_beside_cpu,
    "speed, MoCo": speed.moco,
    "speed, fine-tuning": speed.finetune,
    "running out of memory": memory.out_of_memory,
    **{
        f"memory, gpu_{size}gb.yaml": partial(memory.under_cap, config=f"gpu_{size}gb.yaml", settings={})
        for size in (11, 16, 24, 32)
    },
    "memory, gpu_11gb.yaml as on old cards": partial(
        memory.under_cap, config="gpu_11gb.yaml", settings={"run.attention": "efficient", "train.precision": "fp16"}
    ),
    "memory, contracode_lstm.yaml": partial(
        memory.under_cap, config="contracode_lstm.yaml", settings={"train.memory_budget": "11GB"}
    ),
    "warnings": correctness.no_warnings,
}


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).resolve()


def main() -> int:
    parser = argparse.ArgumentParser("check", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("cognate-check.md"), help="the report")
    parser.add_argument(
        "--only", nargs="+", default=[""], metavar="WORD", help="the checks whose names hold one of these"
    )
    parser.add_argument(
        "--pairs", type=existing_file, help="JSON Lines of two variants each, instead of Python's own functions"
    )
    parser.add_argument(
        "--tokenizer", type=existing_file, help="a SentencePiece model, instead of one learnt from the pairs"
    )
    parser.add_argument("--wordpiece", type=existing_file, help="MiniLM's vocab.txt, likewise")
    args = parser.parse_args()
    known = list(FIRST | TOGETHER | ALONE)
    for word in args.only:
        if not any(word in name for name in known):
            parser.error(f"--only {word!r} matches none of: {'; '.join(known)}")
    names = [name for name in known if name in FIRST or any(word in name for word in args.only)]
    try:
        report = Report(args.output, names)
    except OSError as error:
        parser.error(f"cannot write {args.output}: {error.strerror}; choose another with -o")

    at_once = min(MOST_AT_ONCE, max(1, len(os.sched_getaffinity(0)) // PROCESSORS_FOR_A_CHECK))
    with tempfile.TemporaryDirectory() as scratch:
        host = Host(Path(scratch), args.pairs, args.tokenizer, args.wordpiece)
        for checks, workers in ((FIRST, 1), (TOGETHER, at_once), (ALONE, 1)):
            chosen = [name for name in checks if name in names]
            with ThreadPoolExecutor(workers) as pool:
                list(pool.map(report.run, chosen, [partial(checks[name], host) for name in chosen]))
    print(f"The report is {args.output}\n{report.totals()}")
    return 1 if report.count("failed") else 0


if __name__ == "__main__":
    sys.exit(main())
