"""What the Python tests share: the built programs, and a tiny run."""

import ctypes
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import safetensors.torch
import sentencepiece
import torch

import warm_start
from product import read_rows as read_rows
from product import write_rows as write_rows

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("COGNATE_BIN", ROOT / "build" / "bin"))
SIMULATED = BIN / "cognate-simulated-gpu"  # which only a build without CUDA has
CARDS = {"pascal": 61, "turing": 75, "hopper": 90}
SOURCE, FUNCTIONS, VARIANTS = (ROOT / "data" / name for name in ("source", "functions.jsonl", "variants.jsonl"))

TINY = {
    "run.threads": 2,
    "run.device": "cpu",
    "train.precision": "fp32",
    "data.train": FUNCTIONS,
    "data.max_length": 96,
    "model.width": 16,
    "model.layers": 2,
    "objective.queue": 10,
    "objective.momentum": 0.9,
    "optimizer.lr": 1e-3,
    "optimizer.warmup_steps": 2,
    "train.steps": 3,
    "train.batch_size": 7,
    "log.every": 1,
}


IN_BATCH = {"objective.kind": "in_batch", "objective.queue": None, "objective.momentum": None}
MLM = {**IN_BATCH, "objective.kind": "mlm"}
OBJECTIVES = {"moco": {}, "in_batch": IN_BATCH, "hybrid": {"objective.kind": "hybrid"}}

SAVED_AS = {
    "bom and crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
}


def simulated_capability():
    """That of the card which the test's fixture has put in, or 0."""
    return int(os.environ.get("COGNATE_SIMULATED_CAPABILITY", 0))


def has_precision(settings, precision):
    if precision != "bf16" or settings["run.device"] == "cpu":
        return True
    return (simulated_capability() or 10 * torch.cuda.get_device_capability()[0]) >= 80


def program():
    return SIMULATED if simulated_capability() else BIN / "cognate"


def cognate(*arguments, status=0, fault=None, **options):
    """`fault` is planted as tests/support/faults.cpp says."""
    if fault:
        options["env"] = {**os.environ, "FAULT": fault}
    command = [BIN / "faulty" if fault else program(), *map(str, arguments)]
    done = warm_start.run(command, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def probe(*arguments):
    done = warm_start.run([BIN / "probe", *map(str, arguments)], timeout=300)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def ids_of(model, programs, folder):
    return probe("tokens", model, write_rows(folder / "rows.jsonl", [{"code": code} for code in programs]))


def write_config(run, settings=None):
    """A config beside the run folder, with `settings` over the tiny ones. None removes a key."""
    lines = {"run.dir": run, **TINY, **(settings or {})}
    path = run.with_suffix(".yaml")
    path.write_text("".join(f"{key}: {json.dumps(value, default=str)}\n" for key, value in lines.items()))
    return path


def shipped_configs(finetuning):
    paths = sorted((ROOT / "configs").glob("*.yaml"))
    return [path.name for path in paths if ("\ntask:" in path.read_text()) == finetuning]


def pretrain(run, settings=None, **options):
    return cognate("pretrain", write_config(run, settings), **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def pretrain_on_ranks(run, settings, ranks):
    """Starts them as a launcher would, and gives what each printed."""
    config = write_config(run, settings)
    job = {**os.environ, "WORLD_SIZE": str(ranks), "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    places = [{**job, "RANK": str(rank), "LOCAL_RANK": str(rank)} for rank in range(ranks)]
    with ThreadPoolExecutor(ranks) as pool:
        return list(pool.map(lambda place: cognate("pretrain", config, env=place), places))


def metrics(run, *keys):
    return [tuple(line[key] for key in keys) for line in read_rows(run / "metrics.jsonl")]


def checkpoints(run):
    return sorted((run / "checkpoints").glob("step-*"))


def final_tensors(run):
    """The bytes of both encoders, the queue and the optimizer."""
    files = {path.name: path.read_bytes() for path in checkpoints(run)[-1].glob("*.safetensors")}
    assert len(files) >= 2
    return files


def saved(run, file, prefix=""):
    """The tensors of the last checkpoint's file whose names start so, end to end."""
    tensors = safetensors.torch.load_file(checkpoints(run)[-1] / f"{file}.safetensors")
    return torch.cat([tensor.flatten() for name, tensor in sorted(tensors.items()) if name.startswith(prefix)])


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.0002)


def obey_permissions():
    """As `preexec_fn`, it holds even root to them."""
    drop_from_bounding_set, override_permissions, read_and_search = 24, 1, 2
    for capability in (override_permissions, read_and_search) if os.geteuid() == 0 else ():
        assert ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0) == 0


def contents(folder):
    """The bytes of each file under it, and where each link leads."""
    paths = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
    return {path: path.readlink() if path.is_symlink() else path.read_bytes() for path in paths}


def run_measured(*arguments):
    """The finished command, and its peak memory. A child of this large process would count its parent's pages, so a
    small one starts it."""
    report = (
        "import resource as r, subprocess as s, sys; status = s.call(sys.argv[1:]);"
        "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
    )
    command = [sys.executable, "-c", report, program(), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    return done, 1024 * int(done.stdout.split()[-1])


def token_ids(model, programs):
    """By Python's SentencePiece, from a model folder."""
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(model / "tokenizer.model"))
    room = json.loads((model / "config.json").read_text())["max_length"] - 2
    return [torch.tensor([pieces.bos_id(), *pieces.encode(code)[:room], pieces.eos_id()]) for code in programs]
