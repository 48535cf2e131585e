"""Checks of a GPU's memory. Each needs the card to itself."""

import json
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from checks.host import Host, Settings, as_options, cognate
from checks.report import Skipped, require
from product import ROOT

HOG = """
import sys, torch
held = torch.empty(max(0, torch.cuda.mem_get_info()[0] - int(sys.argv[1])), dtype=torch.uint8, device="cuda")
print("holding", flush=True)
sys.stdin.read()
"""


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"


@contextmanager
def watch_memory() -> Iterator[list[int]]:
    """Afterwards the list holds how far any card's use rose, contexts included. It needs nvidia-smi."""
    grown: list[int] = []
    if not shutil.which("nvidia-smi"):
        yield grown
        return
    command = ["nvidia-smi", "--query-gpu=index,memory.used", "--format=csv,noheader,nounits", "--loop-ms=50"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        assert watcher.stdout is not None
        first = watcher.stdout.readline()
        try:
            yield grown
        finally:
            watcher.terminate()
        readings: dict[str, list[int]] = {}
        for index, _, used in (line.partition(", ") for line in [first, *watcher.stdout] if line.endswith("\n")):
            if used.strip().isdigit():
                readings.setdefault(index, []).append(int(used) * 2**20)
        grown += sorted(max(own) - own[0] for own in readings.values())[-1:]


def under_cap(host: Host, config: str, settings: Settings) -> str:
    card = host.need_gpu()
    settings = host.corpus_settings() | settings | {"train.steps": 30}
    plan = json.loads(cognate("plan", ROOT / "configs" / config, *as_options(settings), "--json").stdout)
    if plan["peak_bytes"] > card["free_memory_bytes"]:
        raise Skipped(
            f"it needs {gigabytes(plan['peak_bytes'])}, and the card has {gigabytes(card['free_memory_bytes'])} free"
        )
    with watch_memory() as grown:
        finished = host.train(settings, config)
    whole = gigabytes(grown[0]) if grown else "unknown without nvidia-smi"
    reserved, tensors = (gigabytes(max(finished.column(key))) for key in ("memory_bytes", "peak_tensor_bytes"))
    speed = statistics.median(finished.column("tokens_per_second"))
    found = (
        f"cap {gigabytes(plan['budget_bytes'])}, estimate {gigabytes(plan['peak_bytes'])}, peak {whole}; "
        f"of that, {reserved} reserved and {tensors} in tensors\n"
        f"{plan['precision']} in micro-batches of {plan['micro_batch_tokens']} tokens; {speed:,.0f} tokens/s"
    )
    require("ran out of memory" not in finished.log, f"it ran out of memory: {found}")
    require(max(grown + finished.column("memory_bytes")) <= plan["budget_bytes"], found)
    return found


def out_of_memory(host: Host) -> str:
    """Another process takes all but a little of the card, which the budget does not know."""
    card = host.need_gpu()
    settings = host.corpus_settings() | {"model.dropout": 0, "train.precision": "fp32", "train.steps": 4}
    settings |= {"train.memory_budget": card["memory_bytes"]}
    at_ease = host.train(settings, "contracode_transformer.yaml")
    context, state = 800_000_000, 600_000_000
    left = context + state + (max(at_ease.column("peak_tensor_bytes")) - state) // 2
    with subprocess.Popen([sys.executable, "-c", HOG, str(left)], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hog:
        require(hog.stdout and hog.stdout.readline(), "PyTorch could not take the card's memory")
        squeezed = host.train(settings, "contracode_transformer.yaml")
    retries = [line for line in squeezed.log.splitlines() if "ran out of memory" in line]
    require(retries, f"it never ran out of memory in {gigabytes(left)}")
    return f"with {gigabytes(left)} left: {retries[-1]}\n{squeezed.expect_losses_of(at_ease, 1e-3)}"
