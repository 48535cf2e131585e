"""Checks of results. They run on the CPU where there is no GPU, and may share a card."""

import json
import shutil
import statistics
from pathlib import Path

from checks.host import Host, Run, Settings, cognate, need_modules, run
from checks.report import Skipped, require
from product import ROOT, read_metrics

SMALL: Settings = {"run.threads": 2, "data.workers": 2, "data.max_length": 128, "model.width": 64, "model.layers": 2}
SMALL |= {"optimizer.lr": 1e-3, "optimizer.warmup_steps": 5, "train.batch_size": 16}
# With a masked-language loss to show the learning, since MoCo's own rises early in a run.
MOCO: Settings = {"objective.kind": "hybrid", "objective.contrastive_weight": 1}
MOCO |= {"objective.queue": 64, "objective.momentum": 0.9}
FUNCTIONS, DOCSTRINGS = ROOT / "data" / "functions.jsonl", ROOT / "data" / "docstrings.jsonl"
TRACE: Settings = {"task.kind": "trace", "data.train": ROOT / "data" / "trace"}
TASKS: dict[str, Settings] = {
    "clones": {"task.kind": "clones", "data.train": ROOT / "data" / "variants.jsonl"},
    "search": {"task.kind": "search", "data.train": DOCSTRINGS},
    "trace": TRACE,
    "trace with a cross-encoder": TRACE | {"task.architecture": "cross", "optimizer.lr": 3e-3},
    "types": {"task.kind": "types", "data.train": ROOT / "data" / "types.txt"},
    "names with LSTMs": {"task.kind": "names", "data.train": DOCSTRINGS, "model.kind": "lstm", "decoder.kind": "lstm"},
    "summaries": {"task.kind": "summaries", "data.train": DOCSTRINGS, "decoder.max_length": 48},
    "deobfuscate": {"objective.kind": "deobfuscate", "data.train": DOCSTRINGS, "decoder.max_length": 64},
}


def doctor(host: Host) -> str:
    facts = dict(host.doctor)
    findings = [
        f"{one['status']}: {one['name']}: {one['detail']}" + (f"; {one['remedy']}" if one["remedy"] else "")
        for one in facts.pop("checks")
    ]
    found = "\n".join([*(f"{key}: {value}" for key, value in facts.items()), *findings])
    require(facts["ok"], found)
    return found


def kernels(host: Host, on_gpu: bool) -> str:
    """The C++ tests, which hold each kernel to its plain twin in values and gradients, in each precision."""
    if on_gpu:
        host.need_gpu()
    results = host.new_folder() / "results.json"
    options = f"--gtest_filter={'' if on_gpu else '-'}*/CUDA", "--gtest_brief=1", f"--gtest_output=json:{results}"
    done = run(ROOT / "libexec" / "with-torch", "tensor_tests", *options, statuses=(0, 1))
    host.note_warnings(done.stderr)
    require(done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:])
    tests = [test for suite in json.loads(results.read_text())["testsuites"] for test in suite["testsuite"]]
    passed = [
        f"{test['classname'].split('/')[-1]}.{test['name'].split('/')[0]}"
        for test in tests
        if test["result"] == "COMPLETED"
    ]
    require(passed, "no test ran")
    return f"{len(passed)} tests passed, {len(tests) - len(passed)} skipped" + (
        ": " + ", ".join(passed) if on_gpu else ""
    )


def no_warnings(host: Host) -> str:
    """LibTorch only warns of some costly mistakes, such as weights that cuDNN must copy."""
    require(not host.warnings, "\n".join(sorted(host.warnings)))
    return "LibTorch gave no warning in the runs above"


def expect_learning(finished: Run) -> str:
    name = "mlm_loss" if "mlm_loss" in finished.lines[0] else "loss"
    losses = finished.column(name)
    first, last = statistics.mean(losses[:12]), statistics.mean(losses[-12:])
    found = f"{name} went from {first:.3f} to {last:.3f} in {len(losses)} steps"
    require(last < first, found)
    return found


def expect_resume(host: Host, whole: Run, tolerance: float) -> str:
    """From the checkpoint before the last. Only the CPU repeats a run bit for bit."""
    copy = Path(shutil.copytree(whole.path, host.new_folder() / "run", symlinks=True))
    shutil.rmtree(max((copy / "checkpoints").glob("step-*")))
    resumed = Run(copy, cognate("resume", copy).stderr)
    return "resumed: " + resumed.expect_losses_of(whole, tolerance if host.device == "cuda" else 0)


def expect_export(host: Host, finished: Run, precision: str) -> str:
    """Stock PyTorch, on the CPU, gives the vectors that `embed` does."""
    need_modules("numpy", "safetensors", "sentencepiece")
    import numpy as np
    import sentencepiece  # type: ignore[import-untyped]
    import torch

    from stock_pytorch import StockEncoder

    folder = host.new_folder()
    cognate("export", finished.path, "-o", folder / "model")
    cognate(
        "embed",
        folder / "model",
        FUNCTIONS,
        f"--device={host.device}",
        f"--precision={precision}",
        "-o",
        folder / "vectors.npy",
    )
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / "model" / "tokenizer.model"))
    programs = [json.loads(row)["code"] for row in FUNCTIONS.read_text().splitlines()]
    ids = [
        [pieces.bos_id(), *pieces.encode(code)[: SMALL["data.max_length"] - 2], pieces.eos_id()] for code in programs
    ]
    model = StockEncoder.from_export(folder / "model").eval()
    expected = model([torch.tensor(own) for own in ids], model.pooling).detach().numpy()
    error = np.linalg.norm(np.load(folder / "vectors.npy") - expected) / np.linalg.norm(expected)
    found = f"exported: its vectors in {precision} differ from PyTorch's by {error:.1e}"
    require(error < {"fp32": 1e-4, "fp16": 3e-3, "bf16": 3e-2}[precision], found)
    return found


def pretraining(host: Host, kind: str, precision: str) -> str:
    if not host.has_precision(precision):
        raise Skipped(f"this card has no {precision}")
    if kind == "lstm" and precision != "fp32":
        host.need_gpu()
    settings = SMALL | MOCO | {"data.train": host.corpus()[0], "data.vocab_size": 1000, "model.kind": kind}
    finished = host.train(settings | {"train.precision": precision, "train.steps": 60, "checkpoint.every": 55})
    return "\n".join(
        [expect_learning(finished), expect_resume(host, finished, 0.05), expect_export(host, finished, precision)]
    )


def finetuning(host: Host, task: str) -> str:
    settings = SMALL | {"data.vocab_size": 500, "optimizer.lr": 5e-3, "optimizer.clip_norm": 1, "train.batch_size": 6}
    settings |= TASKS[task] | {"train.steps": 60, "checkpoint.every": 57, "data.valid": TASKS[task]["data.train"]}
    finished = host.train(settings)
    export = host.new_folder() / "model"
    cognate("export", finished.path, "-o", export)
    scores = json.loads(cognate("evaluate", export, "--data", settings["data.train"], "--json").stdout)
    main = next(key for key in ("map_at_r", "mrr", "acc_at_1", "f1", "bleu") if key in scores)
    exported = f"exported: {main} is {scores[main]:.3f} on its own examples"
    return "\n".join([expect_learning(finished), expect_resume(host, finished, 0.05), exported])


def recipe_beside_cpu(host: Host) -> str:
    host.need_gpu()
    settings = host.corpus_settings() | {"model.dropout": 0, "train.precision": "fp32", "train.steps": 3}
    on_cpu, on_gpu = (
        host.train(settings | {"run.device": device}, "contracode_transformer.yaml") for device in ("cpu", "cuda")
    )
    return on_gpu.expect_losses_of(on_cpu, 1e-3)


def overflow(host: Host) -> str:
    """A loss scale far too large must fall until steps go through."""
    settings = host.corpus_settings() | SMALL | {"objective.kind": "in_batch", "train.precision": "fp16"}
    finished = host.train(settings | {"train.loss_scale": 2**28, "train.steps": 60})
    last = read_metrics(finished.path)[-1]
    found = f"{last['skipped_steps']} steps were skipped, and the scale fell from 2^28 to {last['loss_scale']:.0f}"
    require(0 < last["skipped_steps"] < 30, found)
    return f"{found}; {expect_learning(finished)}"


def collectives(host: Host, all_cards: bool) -> str:
    """NCCL; or with no GPU, Gloo."""
    cards = len(host.doctor["gpus"])
    if all_cards and host.need_gpu() and cards < 2:
        raise Skipped("it needs two GPUs, and this host has one")
    settings = host.corpus_settings() | SMALL | MOCO | {"model.dropout": 0}
    settings |= {"train.precision": "fp32", "train.steps": 10, "optimizer.lr": 2e-4}
    linked = host.train(settings | {"run.ranks": cards if all_cards else 1, "run.collectives": "always"})
    require("communication_wait" in linked.lines[-1], "no collective ran")
    return f"{'NCCL' if cards else 'Gloo, for want of a GPU'}: {linked.expect_losses_of(host.train(settings), 1e-3)}"


def old_cards(host: Host) -> str:
    """Length buckets, the memory-efficient kernel and fp16. A rate that drops nothing still takes that way."""
    host.need_gpu()
    settings = host.corpus_settings() | SMALL | MOCO | {"data.max_length": 512, "train.batch_size": 48}
    old = {"run.attention": "efficient", "train.precision": "fp16", "train.loss_scale": 128}
    exact = host.train(settings | {"model.dropout": 0, "train.precision": "fp32", "train.steps": 6})
    alike = host.train(settings | old | {"model.dropout": 1e-9, "train.steps": 6}).expect_losses_of(exact, 0.02)
    return f"beside fp32, {alike}\nwith dropout, {expect_learning(host.train(settings | old | {'train.steps': 30}))}"
