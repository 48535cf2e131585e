"""What is not a whole model is refused by name, and nothing in it runs."""

import gzip
import json
import os
import pickle
import random
import struct
import zipfile

import pytest
import safetensors.torch
import torch

from harness import cognate
from released import contracode_model, save_contracode


def refusal(path):
    message = cognate("inspect", path, status=2).stderr
    assert path.name in message
    return message


class Command:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.system, (f"touch {self.marker}",)


def test_a_pickle_that_names_os_system_stays_inert(tmp_path):
    command, path = Command(tmp_path / "ran"), tmp_path / "model.pth"
    path.write_bytes(pickle.dumps(command))
    assert "nothing in it was run" in refusal(path)
    for legacy in (False, True):
        torch.save(command, path, _use_new_zipfile_serialization=not legacy)
        assert "nothing in it was run" in refusal(path)
        save_contracode(path, contracode_model("moco"), legacy=legacy, config={"extra": command})
        assert "contracode moco" in cognate("inspect", path).stdout
    assert not command.marker.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 498818054\n", "git lfs pull"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><html>403 Forbidden</html>", "web page"),
        (b"Entry not found", "not a PyTorch, safetensors or ONNX file"),
        (gzip.compress(b"PK\3\4", mtime=0), "gzip"),
        (b"\x08\x07\x12\x07pytorch", "ONNX model that Cognate did not export"),
    ],
)
def test_failed_downloads(tmp_path, content, message):
    (tmp_path / "model.pth").write_bytes(content)
    assert message in refusal(tmp_path / "model.pth")


@pytest.mark.parametrize("legacy", [False, True])
def test_truncated_files(tmp_path, legacy):
    path = save_contracode(tmp_path / "model.pth", contracode_model("moco"), legacy=legacy)
    whole = path.read_bytes()
    for size in (20, 3000, random.Random(0).randrange(len(whole)), len(whole) - 1):
        path.write_bytes(whole[:size])
        refusal(path)


def test_a_flipped_bit_and_weights_that_are_not_numbers(tmp_path):
    weights = contracode_model("moco").state_dict()
    path = save_contracode(tmp_path / "model.pth", weights)
    data = bytearray(path.read_bytes())
    data[data.index(weights["encoder_q.encoder.norm.bias"].numpy().tobytes())] ^= 1
    path.write_bytes(data)
    assert "checksum" in refusal(path)
    weights["encoder_q.encoder.norm.bias"][3] = float("nan")
    assert "norm.bias holds NaN" in refusal(save_contracode(path, weights))


class Lie:
    """A tensor over four numbers that states any offset, shape and strides."""

    def __init__(self, *layout):
        self.layout = layout

    def __reduce__(self):
        rebuild, (storage, _, _, _, *rest) = torch.zeros(4).__reduce_ex__(2)
        return rebuild, (storage, *self.layout, *rest)


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize(
    "layout", [(1, (4,), (1,)), (0, (5,), (1,)), (0, (2,), (2**62,)), (-1, (1,), (1,)), (0, (2**40, 2**40), (0, 0))]
)
def test_lying_tensors(tmp_path, legacy, layout):
    torch.save({"weight": Lie(*layout)}, tmp_path / "model.pth", _use_new_zipfile_serialization=not legacy)
    assert "damaged" in refusal(tmp_path / "model.pth")


@pytest.mark.parametrize(
    "lie",
    [{"data_offsets": [0, 2**60]}, {"data_offsets": [16, 0]}, {"shape": [2**62, 4]}, {"shape": [-4]}, {"shape": [3]}],
)
def test_lying_safetensors(tmp_path, lie):
    header = json.dumps({"weight": {"dtype": "F32", "shape": [4], "data_offsets": [0, 16], **lie}}).encode()
    (tmp_path / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + bytes(16))
    assert "damaged" in refusal(tmp_path / "model.safetensors")


def test_other_programs_files_are_named(tmp_path):
    path = tmp_path / "model.pth"
    layers = {"module.embeddings.weight": torch.ones(2, 2), "module.attentions.0.q_lin.weight": torch.ones(2, 2)}
    torch.save({"encoder": layers, "dico_word2id": {"<s>": 0}, "params": {"emb_dim": 2}}, path)
    assert "an XLM model, but not its dictionary" in refusal(path)
    safetensors.torch.save_file({"conv1.weight": torch.ones(1)}, path)
    assert "such as conv1.weight" in refusal(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.pth", "weights")
    assert "unpack it" in refusal(path)
