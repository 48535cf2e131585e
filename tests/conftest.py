import fcntl
import gc
import os
import subprocess
import sys

import pytest
import torch

from harness import BIN, CARDS, ROOT, SIMULATED, checkpoints, pretrain

# Before any test imports transformers, which must then use no network.
os.environ.update(HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false")
START_ENVIRONMENT = dict(os.environ)
gc.disable()  # it would scan the libraries again and again while the tests import them


def pytest_collection_finish():
    gc.freeze()
    gc.enable()


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Keeps the indexes of `search` and `clones` out of the user's cache."""
    monkeypatch.setenv("COGNATE_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A finished run, which no test may change."""
    run = tmp_path_factory.mktemp("trained") / "run"
    pretrain(run)
    return run


@pytest.fixture(scope="session")
def quick(trained):
    """Settings that spare a run the training of its tokenizer."""
    return {"data.tokenizer": checkpoints(trained)[-1] / "tokenizer.model"}


@pytest.fixture
def simulate(monkeypatch, quick):
    """Has the test's commands run on a simulated card, and gives the settings for it."""
    if not SIMULATED.exists():
        pytest.skip("a build with CUDA has no simulated device")

    def put_in(card, gpus=1, memory=""):
        for name, value in {"CAPABILITY": CARDS[card], "GPUS": gpus, "MEMORY": memory}.items():
            monkeypatch.setenv(f"COGNATE_SIMULATED_{name}", str(value))
        # A card's threads are the host's here, and with tensors this small they would only wait for each other.
        monkeypatch.setenv("OMP_NUM_THREADS", "1")
        return {**quick, "run.device": "cuda", "run.threads": 1}

    return put_in


@pytest.fixture(params=["cpu", *(CARDS if SIMULATED.exists() else ["cuda"])])
def device(request, quick):
    """Settings for each device in turn: the CPU, and the simulated cards or the real one."""
    if request.param in CARDS:
        return request.getfixturevalue("simulate")(request.param, gpus=3)
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return {**quick, "run.device": request.param}


@pytest.fixture(scope="session")
def pip_installed(tmp_path_factory):
    """A folder that holds what `pip install .` gives. The compiler's cache has most of what it compiles."""
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-deps", "--no-index"]
    environment = {**START_ENVIRONMENT, "COGNATE_CUDA": str(int(BIN.parent.name == "build-cuda"))}
    with (BIN.parent / "pip.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # all test processes build in one folder
        done = subprocess.run([*command, "--target", folder, ROOT], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder
