import hashlib
import re
import shutil
import subprocess

import pytest

from check_layers import find_faults
from harness import ROOT

# Stands in for a package manager: it records its arguments and makes the folder after --prefix.
FAKE_TOOL = '#!/bin/sh\necho "${0##*/} $*" >> "$HOME/calls"\nwhile [ "$1" != --prefix ]; do shift; done\nmkdir "$2"\n'
FAKE_CURL = '#!/bin/sh\nwhile [ "$1" != --output ]; do shift; done\ncp "$HOME/download" "$2"\n'
BASICS = ["basename", "chmod", "cp", "cut", "dirname", "mkdir", "mv", "rm", "sha256sum", "touch", "uname"]


@pytest.fixture
def home(tmp_path):
    """A machine with no package manager and no network, and a copy of the set-up script."""
    (tmp_path / "bin").mkdir()
    for name in BASICS:
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    (tmp_path / "scripts").mkdir()
    shutil.copy(ROOT / "scripts" / "environment.sh", tmp_path / "scripts")
    shutil.copy(ROOT / "environment.yml", tmp_path)
    return tmp_path


def add_program(home, name, text):
    (home / "bin" / name).write_text(text)
    (home / "bin" / name).chmod(0o755)


def set_up(home):
    command = [shutil.which("bash"), "-euo", "pipefail", home / "scripts" / "environment.sh"]
    return subprocess.run(command, env={"HOME": home, "PATH": home / "bin"}, capture_output=True, text=True)


@pytest.mark.parametrize("call", ["micromamba create", "mamba env create", "conda env create"])
def test_it_installs_once_with_the_tool_that_is_there(home, call):
    add_program(home, call.split()[0], FAKE_TOOL)
    assert [set_up(home).returncode for _ in range(2)] == [0, 0]
    (made,) = (home / "calls").read_text().splitlines()
    assert made.startswith(call)


def test_a_fetched_micromamba_runs_only_if_its_checksum_is_right(home):
    add_program(home, "curl", FAKE_CURL)
    (home / "download").write_text(FAKE_TOOL)
    refused = set_up(home)
    assert refused.returncode == 1
    assert "wrong checksum" in refused.stderr
    assert not (home / "calls").exists()

    script = home / "scripts" / "environment.sh"
    script.write_text(re.sub("[0-9a-f]{64}", hashlib.sha256(FAKE_TOOL.encode()).hexdigest(), script.read_text()))
    assert set_up(home).returncode == 0
    assert (home / "calls").read_text().startswith("micromamba create")


def test_the_layer_check_finds_includes_that_point_the_wrong_way(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text("cognate_layer(low)\ncognate_layer(high TORCH)\n")
    for layer in ("low", "high"):
        (tmp_path / "src" / layer).mkdir(parents=True)
        (tmp_path / "src" / layer / "a.h").write_text(
            '#include "low/a.h"\n#include "high/a.h"\n#include <ATen/ATen.h>\n'
        )
    assert list(find_faults(tmp_path)) == [
        "src/low/a.h:2: low may not include high, which is not before it",
        "src/low/a.h:3: low may not use LibTorch",
    ]
