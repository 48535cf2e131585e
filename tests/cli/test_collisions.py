"""Outputs that collide with a command's inputs, or with a user's files. No byte may be lost."""

import os
import random
import shutil
import subprocess

import numpy as np
import pytest

import warm_start
from harness import BIN, FUNCTIONS, SOURCE, VARIANTS, checkpoints, cognate, contents, read_rows, write_config
from tuning import DOCSTRINGS, TRACE

OUT = object()
# Each command, and the files and folders that it reads.
COMMANDS = {
    "embed": (["embed", "export", "src", "-o", OUT], ["export", "src"]),
    "embed a file": (["embed", "model.pth", "rows/a.jsonl", "-o", OUT], ["model.pth", "rows/a.jsonl"]),
    "rows": (["embed", "run", "row*/*.jsonl", "-o", "../new.npy", "--rows", OUT], ["run", "rows"]),
    "augment": (["augment", "rows", "-o", OUT], ["rows"]),
    "tokenizer": (["tokenizer", "src", "rows", "--vocab-size=500", "-o", OUT], ["src", "rows"]),
    "evaluate": (["evaluate", "export", "--task=trace", "--data=trace", "--predictions", OUT], ["export", "trace"]),
    "predict": (["predict", "run", "rows", "--task=clones", "-o", OUT], ["run", "rows"]),
    "report": (["report", "run", "-o", OUT], ["run"]),
    "export": (["export", "run", "-o", OUT], ["run"]),
    "export again": (["export", "export", "--format=huggingface", "-o", OUT], ["export"]),
    "export a file": (["export", "model.pth", "--format=pytorch", "-o", OUT], ["model.pth"]),
    "export a graph": (["export", "export", "--format=onnx", "-o", OUT], ["export"]),
    "search": (["search", "export", "src", "--code=rows/a.jsonl", "--index", OUT], ["export", "src"]),
    "clones": (["clones", "run", "src", "--index", OUT], ["run", "src"]),
    "sarif": (["clones", "run", "src", "--sarif", OUT], ["run", "src"]),
    "baseline": (["clones", "run", "src", "--update-baseline", "--baseline", OUT], ["run", "src"]),
    "pretrain": (["pretrain", "tiny.yaml", "--set", OUT], ["tiny.yaml", "rows"]),
    "finetune": (["finetune", "tune.yaml", "--set", OUT], ["tune.yaml", "export", "rows"]),
}
USERS_FILES = ["notes.md", "thesis", "script.py"]
USERS_FILES += [f"{i}/{name}" for i, name in enumerate(["samples.json", "best", "best/a", "corpus-cache/records"])]
USERS_FILES += [
    f"own{i}/{name}" for i, name in enumerate(["config.yaml", "metrics.jsonl", "checkpoints/a", "config.json"])
]


@pytest.fixture(scope="module")
def template(tmp_path_factory, trained, quick):
    folder = tmp_path_factory.mktemp("template")
    for source, name in [(trained, "run"), (SOURCE, "src"), (TRACE, "trace")]:
        shutil.copytree(source, folder / name)
    (folder / "rows").mkdir()
    for name in ("a.jsonl", "b.jsonl"):
        shutil.copy(VARIANTS, folder / "rows" / name)
    for name in [*USERS_FILES, "src/data.jsonl", "src/page.html"]:
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(f"the user's {name}\n")
    cognate("export", trained, "-o", folder / "export")
    cognate("export", trained, "--format=pytorch", "-o", folder / "model.pth")
    short = {"data.train": "rows", "train.steps": 1}
    write_config(folder / "tiny", {**quick, **short})
    tune = {"init": "export", "data.valid": "rows", "task.kind": "clones", "objective.queue": None}
    write_config(folder / "tune", {**short, **tune, "objective.momentum": None})
    return folder


@pytest.fixture
def home(template, tmp_path):
    return shutil.copytree(template, tmp_path / "home")


def disguise(path, links, draw):
    """Another way to the same file or folder."""
    link = links / str(draw.getrandbits(40))
    way = draw.choice(["plain", "dots", "link", "linked folder", "hard link"])
    if way == "dots":
        return path.parent / ".." / path.parent.name / "." / path.name
    if way == "linked folder":
        link.symlink_to(path.parent)
        return link / path.name
    link = link.with_suffix(path.suffix)
    if way == "hard link" and path.is_file():
        link.hardlink_to(path)
    elif way == "link":
        link.symlink_to(path)
    return link if link.exists() else path


@pytest.mark.parametrize("name", COMMANDS)
def test_no_byte_is_lost(home, tmp_path, name):
    words, inputs = COMMANDS[name]
    draw = random.Random(f"{name} {os.environ.get('COGNATE_TEST_SEED', 0)}")
    read = sorted(path for one in inputs for path in [home / one, *(home / one).rglob("*")] if path.name != ".lock")
    users = sorted({home / one.split("/")[0] for one in USERS_FILES})
    targets = [home / one for one in inputs] + draw.choices(read, k=4) + draw.sample(users, 3)
    if name in ("pretrain", "finetune"):
        targets = [home / one for one in inputs] + users
    before = contents(home)
    for target in targets:
        output = disguise(target, tmp_path, draw)
        given = f"run.dir={output}" if "--set" in words else output
        command = [BIN / "cognate", *(given if word is OUT else word for word in words)]
        done = warm_start.run(command, timeout=300, cwd=home)
        assert done.returncode in (0, 2), (target, done.stderr)
        assert before.items() <= contents(home).items(), (target, output, done.stderr)


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("embed", "src/vectors"),
        ("rows", "run/rows.jsonl"),
        ("augment", "variants"),
        ("tokenizer", "src/pieces"),
        ("evaluate", "trace/found"),
        ("predict", "run/found.jsonl"),
        ("report", "run/page"),
        ("export", "run/export"),
    ],
)
def test_an_earlier_output_is_replaced(home, name, output):
    for _ in range(2):
        cognate(*(output if word is OUT else word for word in COMMANDS[name][0]), cwd=home)
    assert (home / output).exists()


def test_an_output_among_the_rows_is_announced_and_never_read_by_its_own_command(home):
    command = ["augment", "rows", "-o", "rows/more.jsonl"]
    assert "a later command on that folder will read it" in cognate(*command, cwd=home).stderr
    assert "rows/more.jsonl is both an input and the output" in cognate(*command, cwd=home, status=2).stderr
    with (home / "rows" / "a.jsonl").open("a") as appended:
        done = subprocess.run([BIN / "cognate", "augment", "rows"], cwd=home, stdout=appended, stderr=subprocess.PIPE)
    assert done.returncode == 2 and (home / "rows" / "a.jsonl").read_bytes() == VARIANTS.read_bytes()


def test_a_models_tokenizer_is_not_written_over(home):
    for model in (checkpoints(home / "run")[-1], home / "export"):
        assert (
            "part of a model" in cognate("tokenizer", "src", "-o", model / "tokenizer.model", cwd=home, status=2).stderr
        )


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["augment", "src", "-o"], '["en","de"]\n'),
        (["embed", "export", "src", "-o", "v.npy", "--rows"], '{"file":"a.js","code":"f()"}\n'),
    ],
)
def test_a_file_among_the_sources_that_only_resembles_an_output_stays(home, command, text):
    (home / "src" / "own.json").write_text(text)
    cognate(*command, "src/own.json", cwd=home, status=2)
    assert (home / "src" / "own.json").read_text() == text


def test_places_and_predictions_among_the_rows_are_not_read(home):
    cognate("predict", "run", "rows", "--task=clones", "-o", "rows/found.jsonl", cwd=home)
    for skipped in ("1 earlier output", "2 earlier outputs"):
        assert skipped in cognate("embed", "run", "rows", "-o", "v.npy", "--rows", "rows/places.jsonl", cwd=home).stderr


def test_matches_are_not_appended_to_a_source(home):
    source = next((home / "src").glob("*.js"))
    before = source.read_bytes()
    with source.open("a") as appended:
        done = subprocess.run([BIN / "cognate", "clones", "run", "src"], cwd=home, stdout=appended)
    assert done.returncode == 2 and source.read_bytes() == before


@pytest.mark.parametrize("closed", [[2], [1, 2], [0, 1, 2]])
def test_closed_streams_leave_the_files_clean(tmp_path, trained, closed):
    def write_all(folder, **options):
        folder.mkdir()
        (folder / "in.jsonl").write_text(DOCSTRINGS.read_text() + "broken\n")
        embed = ["embed", trained, "in.jsonl", "--skip-broken", "-o", "v.npy", "--rows", "rows.jsonl"]
        for command in [embed, ["augment", FUNCTIONS, "-o", "variants.jsonl"]]:
            cognate(*command, cwd=folder, **options)
        return (
            np.load(folder / "v.npy").tolist(),
            read_rows(folder / "rows.jsonl"),
            read_rows(folder / "variants.jsonl"),
        )

    assert write_all(tmp_path / "closed", preexec_fn=lambda: [*map(os.close, closed)]) == write_all(tmp_path / "open")
