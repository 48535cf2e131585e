import re
import shlex
import shutil

import torch

from harness import ROOT, SOURCE, cognate
from tuning import DOCSTRINGS


def examples(*command):
    return re.findall(r"^  cognate (.+)$", cognate(*command, "--help").stdout, re.MULTILINE)


def test_the_version_names_libtorch_cuda_and_the_backends():
    facts = dict(line.split(maxsplit=1) for line in cognate("--version").stdout.splitlines())
    assert torch.__version__.startswith(facts["LibTorch"])
    assert facts["CUDA"].startswith(torch.version.cuda or "none")
    assert facts["Collectives"].startswith("Gloo")


def test_every_command_has_examples_and_they_run(tmp_path):
    listed = re.findall(r"^  (\w+)  ", cognate("--help").stdout.split("SUBCOMMANDS")[1], re.MULTILINE)
    order = "plan pretrain resume report options inspect export embed clones finetune search evaluate predict score"
    order = [*order.split(), "mine", "augment", "tokenizer", "doctor"]
    assert sorted(listed) == sorted(order)
    for folder in ("configs", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copytree(SOURCE, tmp_path / "src")
    shutil.copy(SOURCE / "text.js", tmp_path / "snippet.js")
    shutil.copy(DOCSTRINGS, tmp_path / "test.jsonl")
    shutil.copy(DOCSTRINGS, tmp_path / "train.jsonl")
    shutil.copy(ROOT / "data" / "variants.jsonl", tmp_path / "labelled.jsonl")

    ran = []
    for command in order:
        assert examples(command)
        for example in examples(command):
            words = shlex.split(example.replace("steps=5000", "steps=2"))
            if command in ("pretrain", "finetune"):
                words += ["--set", "train.steps=1"]
            if "configs/search.yaml" in words:  # with no download
                words += ["--set", "init=runs/cpu"]
            cognate(*words, cwd=tmp_path)
            ran.append(example)
    assert set(examples()) < set(ran)
