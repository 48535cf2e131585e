"""An export replaces an earlier export as Cognate wrote it, and nothing else."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import onnx
import pytest
import torch

from harness import cognate, program

KINDS = ["safetensors", "pytorch", "onnx", "huggingface"]
STORED = Path(__file__).parent / "stored" / "version-1"


def snapshot(folder):
    return {
        path: os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.fixture
def refused(tmp_path, trained):
    def check(path, kind, reason):
        before = snapshot(tmp_path)
        log = cognate("export", trained, "--format", kind, "-o", path, status=2).stderr
        assert reason in log and "choose another path" in log
        assert snapshot(tmp_path) == before

    return check


@pytest.mark.parametrize("kind", KINDS)
def test_a_folder_whose_weights_have_changed_is_refused(tmp_path, trained, refused, kind):
    out = tmp_path / "out"
    cognate("export", trained, "--format", kind, "-o", out)
    (weights,) = out.glob("model.*")
    original = weights.read_bytes()
    weights.write_bytes(original[:-1] + bytes([original[-1] ^ 1]))
    refused(out, kind, f"{weights.name}, which has changed")
    weights.write_bytes(original)
    cognate("export", trained, "--format", KINDS[KINDS.index(kind) - 1], "-o", out)


def test_a_folder_with_anything_else_of_the_users_is_refused(tmp_path, trained, refused):
    out, kind = tmp_path / "out", "huggingface"
    cognate("export", trained, "--format", kind, "-o", out)
    (out / "config_sentence_transformers.json").write_text("{}")  # as other exports have
    refused(out, kind, "holds config_sentence_transformers.json, which is no part")
    (out / "config_sentence_transformers.json").unlink()
    (out / "empty").mkdir()
    refused(out, kind, "holds empty")
    (out / "empty").rmdir()
    (out / "model.safetensors").rename(tmp_path / "moved")
    (out / "model.safetensors").symlink_to(tmp_path / "moved")
    refused(out, kind, "holds model.safetensors")
    (out / "model.safetensors").unlink()
    (out / "config.json").write_text((out / "config.json").read_text().replace('"max_length": 96', '"max_length": 50'))
    refused(out, kind, "config.json, which has changed")


def test_links_are_followed_and_kept(tmp_path, trained, refused):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "model.onnx").write_text("mine")
    for name, target in {
        "folder": "mine",
        "file.onnx": "mine/model.onnx",
        "nowhere.onnx": "gone",
        "loop": "loop",
    }.items():
        (tmp_path / name).symlink_to(target)
    for path in ("folder", "folder/", "missing/../mine", "missing/../folder"):
        refused(f"{tmp_path}/{path}", "onnx", "holds model.onnx")
    for path in ("file.onnx", "missing/../file.onnx"):
        refused(tmp_path / path, "onnx", "is no export")
    refused(tmp_path / "nowhere.onnx", "onnx", "leads nowhere")
    refused(tmp_path / "loop", "onnx", "loop")
    refused(f"{tmp_path}/mine/model.onnx/", "onnx", "is a file")

    cognate("export", trained, "-o", tmp_path / "out")
    (tmp_path / "latest").symlink_to("out")
    cognate("export", trained, "--format", "onnx", "-o", tmp_path / "latest")
    assert (tmp_path / "latest").is_symlink() and (tmp_path / "out" / "model.onnx").exists()


def test_a_file_that_another_program_saved_again_is_the_users(tmp_path, trained, refused):
    for kind, name in [("pytorch", "model.pth"), ("onnx", "model.onnx")] * 2:
        cognate("export", trained, "--format", kind, "-o", tmp_path / name)
    checkpoint = torch.load(tmp_path / "model.pth")
    checkpoint["model_state_dict"]["encoder_q.encoder.norm.bias"] += 1
    torch.save(checkpoint, tmp_path / "model.pth")
    refused(tmp_path / "model.pth", "pytorch", "is no export")
    graph = onnx.load(tmp_path / "model.onnx")
    graph.graph.node.append(onnx.helper.make_node("LpNormalization", ["embedding"], ["unit"]))
    onnx.save(graph, tmp_path / "model.onnx")
    refused(tmp_path / "model.onnx", "onnx", "is no export")


def test_exports_that_list_no_files_are_known_by_their_format(tmp_path, trained, refused):
    stored = shutil.copytree(STORED, tmp_path / "stored")
    (stored / "export" / "model.onnx").write_text("mine")
    refused(stored / "export", "safetensors", "holds model.onnx")
    (stored / "export" / "model.onnx").unlink()
    for kind, name in [("onnx", "export"), ("onnx", "names"), ("onnx", "export.onnx"), ("pytorch", "export.pth")]:
        cognate("export", trained, "--format", kind, "-o", stored / name)
    cognate("export", trained, "--format", "huggingface", "-o", stored / "export")
    config = json.loads((stored / "export" / "config.json").read_text())
    del config["cognate_files"]
    (stored / "export" / "config.json").write_text(json.dumps(config))
    cognate("export", trained, "-o", stored / "export")
    assert not (stored / "export" / "modules.json").exists()


@pytest.mark.parametrize(("kind", "name"), [("huggingface", "out"), ("onnx", "out.onnx")])
def test_files_with_the_temporary_names_are_spared(tmp_path, trained, kind, name):
    arguments = ["export", trained, "--format", kind, "-o", name]
    cognate(*arguments, cwd=tmp_path)
    # With exec, the command has the shell's process id, which those names hold.
    script = f'for tag in "" old; do echo mine > .{name}.$tag$$.partial; done; exec "$@"'
    subprocess.run(["sh", "-c", script, "sh", program(), *arguments], cwd=tmp_path, check=True)
    assert [path.read_text() for path in tmp_path.glob(".*.partial")] == ["mine\n"] * 2
