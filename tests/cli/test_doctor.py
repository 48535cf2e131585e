import json
import os

import pytest
import torch

from harness import CARDS, cognate


def doctor(*options, **more):
    facts = json.loads(cognate("doctor", "--json", *options, **more).stdout)
    return facts, {check["name"]: check for check in facts["checks"]}


def test_on_the_cpu_even_under_a_scheduler():
    facts, checks = doctor("--device", "cpu", env={**os.environ, "SLURM_PROCID": "1", "SLURM_NTASKS": "4"})
    assert torch.__version__.startswith(facts["libtorch"])
    assert facts["ok"] and facts["gpus"] == [] and facts["free_memory_bytes"] > 10**8
    assert [check["status"] for check in checks.values()] == ["passed"] * 3


@pytest.mark.parametrize(("card", "gpus"), [("pascal", 1), ("hopper", 2)])
def test_it_describes_and_tries_the_cards(simulate, card, gpus):
    simulate(card, gpus)
    facts, checks = doctor()
    precisions = ["fp32", "fp16", "bf16"][: 3 if card == "hopper" else 2]
    assert [(gpu["capability"], gpu["precisions"]) for gpu in facts["gpus"]] == [
        (str(CARDS[card] / 10), precisions)
    ] * gpus
    assert {f"transformer, {precision}" for precision in precisions} < checks.keys()
    assert any(name.startswith(f"NCCL, {gpus} rank") for name in checks)
    assert {check["status"] for check in checks.values()} == {"passed"}


def test_a_missing_gpu_fails_only_if_it_was_asked_for(simulate):
    simulate("hopper", gpus=0)
    assert doctor()[1]["GPU"]["status"] == "skipped"
    shown = cognate("doctor", "--device", "cuda", status=1, env={**os.environ, "CUDA_VISIBLE_DEVICES": ""}).stdout
    assert "CUDA_VISIBLE_DEVICES is ''" in shown and "remedy: unset it" in shown


def test_a_full_card_gets_a_remedy(simulate):
    simulate("pascal", memory="100kB")
    facts, checks = doctor(status=1)
    assert not facts["ok"]
    assert all(check["status"] == "failed" and "nvidia-smi" in check["remedy"] for check in checks.values()), checks
