"""The parts of the GPU bundle that need neither the wheel nor a card."""

import os
import shutil
import subprocess
import sys

import pytest
import torch

from harness import BIN, ROOT


@pytest.fixture
def bundle(tmp_path):
    """As scripts/gpu-bundle lays it out, around this build's program."""
    root = shutil.copytree(ROOT / "scripts" / "bundle", tmp_path / "my bundle")
    for folder in ("benchmarks", "configs", "data"):
        shutil.copytree(ROOT / folder, root / folder)
    (root / "libexec" / "cognate").symlink_to(BIN / "cognate")
    (root / "torch-version").write_text(torch.__version__ + "\n")
    return root


def start(*command, cwd):
    environment = {**os.environ, "COGNATE_PYTHON": sys.executable, "CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)


def test_check_goes_on_past_a_failure_and_says_what_it_skipped(tmp_path, bundle):
    """The tests of the kernels are missing from this bundle."""
    done = start(bundle / "check", "--only", "kernels", "fine-tuning, clones", "gpu_16gb", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    assert done.stdout.endswith("2 passed, 1 failed, 2 skipped\n")
    report = (tmp_path / "cognate-check.md").read_text()
    assert "| kernels on the CPU | failed |" in report
    assert "| fine-tuning, clones | passed |" in report
    assert "## memory, gpu_16gb.yaml: skipped\n\n    it needs a GPU, and " in report


def test_another_torch_is_refused(tmp_path, bundle):
    (tmp_path / "link").symlink_to(bundle / "bin" / "cognate")
    assert start(tmp_path / "link", "--version", cwd=tmp_path).stdout.startswith("cognate ")
    (bundle / "torch-version").write_text("1.2.3+cu130\n")
    refused = start(tmp_path / "link", "--version", cwd=tmp_path)
    assert refused.returncode == 2
    assert "was built for 1.2.3+cu130; run 'pip install torch==1.2.3'" in refused.stderr
