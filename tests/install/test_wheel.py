"""The wheel in COGNATE_WHEEL, in a new virtual environment with an empty home. `scripts/wheel --test` runs it."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif("COGNATE_WHEEL" not in os.environ, reason="scripts/wheel --test runs it")

SETTINGS = ["--set", "train.steps=4", "--set", "log.every=1", "--set", "run.device=cpu"]
JOBS = """
    import json, cognate
    rows = [json.loads(line) for line in open("data/variants.jsonl")]
    few = {"train.steps": 4, "log.every": 1, "run.device": "cpu"}
    def train(name):
        first = cognate.pretrain("configs/cpu.yaml", {**few, "run.dir": name + "/first"})
        tuning = {**few, "run.dir": name + "/second", "init": first, "data.train": rows}
        second = cognate.finetune("configs/clones_pretrained.yaml", tuning)
        folder = cognate.export(second, name + "/export", format="huggingface")
        assert cognate.Encoder.load(folder).embed(["f(x)"]).shape[0] == 1
        print(json.dumps([[line["loss"] for line in run.metrics] for run in (first, second)]))
    train("before")
    import torch
    torch.set_default_dtype(torch.float64)
    with torch.no_grad():
        train("after")
    assert torch.ones(2).sum() == 2
"""


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "my venv"
    subprocess.run([os.environ.get("COGNATE_PYTHON", sys.executable), "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "-q", os.environ["COGNATE_WHEEL"]], check=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def run(tmp_path, venv):
    """With nothing on PATH but the virtual environment."""
    (tmp_path / "home").mkdir()
    shutil.copytree(venv / "share" / "cognate", tmp_path, dirs_exist_ok=True)

    def start(*command, status=0, **variables):
        environment = {"HOME": tmp_path / "home", "PATH": str(venv / "bin"), **variables}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return start


def losses(run):
    return [json.loads(line)["loss"] for line in (run / "metrics.jsonl").read_text().splitlines()]


def test_python_has_the_commands_losses_before_and_after_importing_torch(tmp_path, run):
    run("cognate", "pretrain", "configs/cpu.yaml", *SETTINGS)
    tuning = ["--set", "init=runs/cpu", "--set", "data.train=data/variants.jsonl"]
    run("cognate", "finetune", "configs/clones_pretrained.yaml", *SETTINGS, *tuning)
    expected = [losses(tmp_path / "runs" / name) for name in ("cpu", "clones_pretrained")]
    assert list(map(len, expected)) == [4, 4]
    printed = run("python", "-c", textwrap.dedent(JOBS)).stdout
    assert list(map(json.loads, printed.splitlines())) == [expected, expected]


def test_it_loads_only_glibc_from_outside_even_for_parquet_and_downloads(tmp_path, venv, run):
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.table({"code": ["let a = 1"]}), tmp_path / "rows.parquet")
    variants = run("cognate", "augment", "rows.parquet", LD_DEBUG="files", LD_DEBUG_OUTPUT="loaded").stdout
    assert json.loads(variants)[0] == "let a = 1"
    # Nothing listens on this socket's port, so the download fails once libcurl is loaded.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "COGNATE_RETRY_SECONDS": "0"}
        run("cognate", "inspect", "hf:some/model", status=1, LD_DEBUG="files", LD_DEBUG_OUTPUT="loaded", **hub)
    logs = [file.read_text().partition("/cognate/bin/cognate")[2] for file in tmp_path.glob("loaded.*")]
    loaded = {path for log in logs for path in re.findall(r"calling init: (/.+)", log)}
    inside = {os.path.basename(path) for path in loaded if path.startswith(str(venv))}
    assert {"libcurl.so.4", "libstdc++.so.6", "libtorch_cuda.so", "tables.so"} <= inside
    outside = {os.path.basename(path) for path in loaded} - inside
    assert all(
        re.match(r"ld-linux|lib(c|m|dl|rt|util|pthread|resolv|nss_\w+|cuda|nvidia.*)\.so", name) for name in outside
    )


def test_the_program_follows_the_torch_that_it_finds(tmp_path, venv, run):
    assert re.search(r"CUDA +13", run("cognate", "--version").stdout)
    (real,) = venv.glob("lib/python*/site-packages/torch")
    version = re.search(r"__version__ = '([\d.]+)", (real / "version.py").read_text())[1]
    other = tmp_path / "site" / "torch"
    other.mkdir(parents=True)
    (other / "__init__.py").touch()
    (other / "lib").mkdir()
    for name in ("libtorch_cpu.so", "libc10.so", "libgomp.so.1"):
        (other / "lib" / name).symlink_to(real / "lib" / name)
    (other.parent / "nvidia").symlink_to(real.parent / "nvidia")  # which this libtorch_cpu needs for its profiler

    def start(facts, *arguments, status=0):
        (other / "version.py").write_text(facts)
        return run("cognate", *arguments, status=status, PYTHONPATH=other.parent, LD_BIND_NOW="1")

    without_cuda = f"__version__ = '{version}+cpu'\ncuda: Optional[str] = None\n"
    assert re.search(r"CUDA +none", start(without_cuda, "--version").stdout)
    start(without_cuda, "pretrain", "configs/cpu.yaml", *SETTINGS)
    assert len(losses(tmp_path / "runs" / "cpu")) == 4
    older_cuda = f"__version__ = '{version}+cu126'\ncuda: Optional[str] = '12.6'\n"
    assert "uses only the CPU" in start(older_cuda, "--version").stderr
    assert f"pip install torch=={version}" in start("__version__ = '1.2.3'\n", "--version", status=1).stderr
