"""The paper's recipes at full size on the simulated device: losses beside the CPU's, and what a step asks of a card.

Each run prints one JSON object.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from product import COGNATE, measure, read_metrics, training_command

SIMULATED = COGNATE.with_name("cognate-simulated-gpu")
COUNTS = "device_operations", "attention_calls", "synchronisations"
CARDS = {"transformer": {75: "fp16", 90: "bf16"}, "lstm": {75: "fp16"}}


def train(kind: str, run: Path, settings: dict[str, Any]) -> list[dict[str, Any]]:
    measure([SIMULATED, *training_command("pretrain", f"contracode_{kind}.yaml", run, settings)[1:]])
    return read_metrics(run)


def losses(lines: list[dict[str, Any]]) -> list[float]:
    return [line["loss"] for line in lines]


def beside_cpu(kind: str, scratch: Path, common: dict[str, Any]) -> dict[str, Any]:
    """With no warm-up, so that the updates show in the third loss."""
    exact = common | {"model.dropout": 0, "train.precision": "fp32", "train.steps": 3, "optimizer.warmup_steps": 0}
    cpu, gpu = (losses(train(kind, scratch / device, exact | {"run.device": device})) for device in ("cpu", "cuda"))
    return {"cpu": cpu, "simulated": gpu, "difference": max(abs(a - b) for a, b in zip(cpu, gpu, strict=True))}


def train_resume_export(kind: str, run: Path, settings: dict[str, Any]) -> dict[str, Any]:
    whole = train(kind, run, settings | {"run.device": "cuda", "train.steps": 2, "checkpoint.every": 1})
    last = max((run / "checkpoints").glob("step-*"))
    weights = (last / "model.safetensors").read_bytes()
    shutil.rmtree(last)
    measure([SIMULATED, "resume", run])
    measure([SIMULATED, "export", run, "-o", run / "export"])
    return {
        "losses": losses(whole),
        "tokens_in_step": whole[1]["tokens"] - whole[0]["tokens"],
        **{name: whole[1][name] for name in COUNTS},
        "resumed_and_exported_exactly": (run / "export" / "model.safetensors").read_bytes() == weights,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", type=Path, help="JSON Lines with `code`")
    parser.add_argument("tokenizer", type=Path, help="a SentencePiece model")
    args = parser.parse_args()
    common = {"data.train": args.functions, "data.tokenizer": args.tokenizer, "train.batch_size": 96, "log.every": 1}
    for kind, cards in CARDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps({"model": kind, **beside_cpu(kind, Path(scratch), common)}), flush=True)
            for capability, precision in cards.items():
                os.environ["COGNATE_SIMULATED_CAPABILITY"] = str(capability)
                figures = train_resume_export(kind, Path(scratch, precision), common | {"train.precision": precision})
                print(
                    json.dumps({"model": kind, "capability": capability, "precision": precision, **figures}), flush=True
                )


if __name__ == "__main__":
    main()
