"""The pickle reader against Python's own writer, in every protocol."""

import collections
import importlib
import io
import json
import os
import pathlib
import pickle
import pickletools
import random
import struct
import subprocess

import pytest

from harness import BIN

PROTOCOLS = range(6)
PYTHON_2 = (
    b"(S'a\\n\\x41\\101\\\\\\''\nU\x02hiT\x02\0\0\0yoI01\nL12L\n"
    b"(I1\nI2\nifractions\nFraction\n(cfractions\nFraction\nK\x01K\x03o2N0(N1t."
)
OLD_MODULES = {"__builtin__": "builtins", "copy_reg": "copyreg"}


def dump(tmp_path, mode, data):
    (tmp_path / "values.pickle").write_bytes(data)
    done = subprocess.run([BIN / "pickle_dump", mode, tmp_path / "values.pickle"], capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def revive(shown):
    """Does what the reader left undone: looks up the globals and makes the calls."""
    kind, integer, real, text, items, entries, *links = shown
    text = bytes.fromhex(text)
    items, entries = [revive(item) for item in items], [(revive(key), revive(value)) for key, value in entries]
    called, arguments, keywords, state = (link and revive(link) for link in links)

    def look_up():
        module, name = text.decode().rsplit(".", 1)
        return getattr(importlib.import_module(OLD_MODULES.get(module, module)), name)

    def call():
        made = called(*arguments, **(keywords or {}))
        for item in items:
            made.append(item)
        for key, value in entries:
            made[key] = value
        if state:
            vars(made).update(state)
        return made

    return [
        lambda: None,
        lambda: bool(integer),
        lambda: integer,
        lambda: int(text),
        lambda: struct.unpack(">d", bytes.fromhex(real))[0],
        lambda: text.decode("utf-8", "surrogatepass"),
        lambda: text,
        lambda: items,
        lambda: tuple(items),
        lambda: frozenset(items),
        lambda: dict(entries),
        look_up,
        call,
        lambda: ("persistent", arguments),
    ][kind]()


def random_value(rng, earlier, depth=0):
    def text():
        return "".join(rng.choices("ab \n\r\\u'\"\0\x1aé€😀\ud800", k=rng.choice([0, 3, 300])))

    def some():
        return [random_value(rng, earlier, depth + 1) for _ in range(rng.randrange(5))]

    leaves = [
        lambda: rng.choice([None, True, False, 0.0, float("inf"), 5e-324, 2**63 - 1, -(2**63), 2**63, -(2**63) - 1]),
        lambda: rng.choice([1, -1]) * rng.getrandbits(rng.choice([1, 8, 16, 31, 32, 64, 80, 2100])),
        lambda: rng.uniform(-1, 1) * 10.0 ** rng.randrange(-30, 30),
        lambda: rng.randbytes(rng.choice([0, 5, 300])),
        lambda: bytearray(b"abc"),
        lambda: pathlib.PurePosixPath("a/b"),
        lambda: rng.choice(earlier),
        text,
    ]
    branches = [
        some,
        lambda: tuple(some()),
        lambda: rng.choice([set, frozenset])(text() for _ in range(3)),
        lambda: {text(): value for value in some()},
        lambda: collections.OrderedDict(enumerate(some())),
        lambda: collections.deque(some()),
    ]
    value = rng.choice(leaves + (branches if depth < 3 else []))()
    if depth > 0 or rng.random() < 0.1:
        earlier.append(value)
    return value


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_reads_what_python_writes(tmp_path, protocol):
    rng, earlier = random.Random(protocol), ["shared"]
    values = [random_value(rng, earlier) for _ in range(1100)]  # more than one batch, and they share values
    data = pickle.dumps(values, protocol)
    assert [revive(shown) for shown in dump(tmp_path, "list", data)] == values
    # One pickle after another: each must stop at its own end.
    few = pickletools.optimize(pickle.dumps(values[:200], protocol))
    assert [revive(shown) for shown in dump(tmp_path, "whole", few + pickle.dumps(7, protocol))] == [values[:200], 7]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_keeps_state_and_persistent_ids(tmp_path, protocol):
    class Writer(pickle.Pickler):
        def persistent_id(self, value):
            return "storage" if value is Ellipsis else None

    table = collections.OrderedDict(weight=...)
    table._metadata = {"version": 1}
    Writer(stream := io.BytesIO(), protocol).dump(table)
    read = revive(dump(tmp_path, "whole", stream.getvalue())[0])
    assert read == {"weight": ("persistent", "storage")}
    assert read._metadata == {"version": 1}


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_runs_nothing(tmp_path, protocol):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (shown,) = dump(tmp_path, "list", pickle.dumps([Trap()], protocol))
    assert not (tmp_path / "made").exists()
    revive(shown)
    assert (tmp_path / "made").exists()


def test_reads_what_only_python_2_writes(tmp_path):
    assert revive(dump(tmp_path, "whole", PYTHON_2)[0]) == pickle.loads(PYTHON_2)


def test_mutated_pickles_are_read_or_refused(tmp_path):
    """FUZZ_ROUNDS and SEED make it a longer search."""
    rng, samples = random.Random(0), [PYTHON_2, b"]P1\naNQ\x82\x01)}\x92Nba."]
    while len(samples) < 200:
        earlier, stream = ["shared"], io.BytesIO()
        writer = pickle._Pickler(stream, len(samples) % len(PROTOCOLS))
        writer._BATCHSIZE = 2  # so that the memo is spilled and read back
        writer.dump([random_value(rng, earlier, 2) for _ in range(5)] + earlier[-3:])
        if len(stream.getvalue()) < 500:
            samples.append(stream.getvalue())
    for number, sample in enumerate(samples):
        (tmp_path / str(number)).write_bytes(sample)
    rounds = os.environ.get("FUZZ_ROUNDS", "10000")
    command = [BIN / "pickle_fuzz", os.environ.get("SEED", "1"), rounds, *sorted(tmp_path.iterdir())]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert 0.02 < int(done.stdout.split()[0]) / int(rounds) < 0.9
