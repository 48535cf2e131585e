import importlib
import sys

import pytest

from harness import program


@pytest.fixture
def api(pip_installed, tmp_path, monkeypatch):
    """The installed module, in the test's own folder. On a simulated card, its workers run on that."""
    monkeypatch.chdir(tmp_path)
    sys.path.append(str(pip_installed))
    yield importlib.import_module("cognate")
    sys.path.remove(str(pip_installed))


@pytest.fixture
def on_device(device, monkeypatch):
    monkeypatch.setenv("COGNATE_PROGRAM", str(program()))
    return device
