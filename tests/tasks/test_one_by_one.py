"""Deobfuscation that asks for each name apart."""

import re

import sentencepiece

from harness import checkpoints, probe, write_config, write_rows
from tuning import COPYING, TASKS, evaluate, finetune, predict

NAMES = {"apple": "eat", "river": "swim", "stone": "lift", "cloud": "rain"}
FILLER = "wait(1, 2, 3);\n" * 12


def program(names):
    """Each name has a use of its own, and all but the first lie beyond the model's length."""
    return FILLER.join(f"var {name} = {NAMES[name]}();\n" for name in names)


def settings_for(folder):
    orders = [[*NAMES][n:] + [*NAMES][:n] for n in range(4)]
    rows = write_rows(folder / "rows.jsonl", [{"code": program(order), "language": "javascript"} for order in orders])
    data = {"data.train": rows, "data.split_names": True, "data.vocab_size": 500, "data.max_length": 96}
    return {**TASKS["deobfuscate"], **COPYING, **data, "objective.one_by_one": True, "objective.obfuscation": 1}


def test_a_target_has_the_names_that_its_source_shows(tmp_path):
    config = write_config(tmp_path / "run", {**settings_for(tmp_path), "train.batch_size": 24})
    finetune(tmp_path / "start", {**settings_for(tmp_path), "train.steps": 1})
    pieces = sentencepiece.SentencePieceProcessor(
        model_file=str(checkpoints(tmp_path / "start")[-1] / "tokenizer.model")
    )
    firsts = set()
    for example in probe("batch", config, 1):
        source, target = (re.findall(r"var \d", pieces.decode(view)) for view in example["views"])
        assert sorted(target) == source != []
        firsts.add(target[0])
    assert len(firsts) == 4


def test_it_names_placeholders_beyond_its_length(tmp_path):
    shape = {"model.width": 32, "model.kind": "lstm", "model.layers": 1, "model.dropout": 0, "decoder.heads": 2}
    schedule = {"optimizer.lr": 1e-2, "optimizer.clip_norm": 1, "train.steps": 200, "log.every": 100}
    search = {"decoder.beam": 3, "decoder.consensus": True}
    finetune(tmp_path / "run", {**settings_for(tmp_path), **shape, **schedule, **search})
    hidden = program(NAMES)
    for number, name in enumerate(NAMES):
        hidden = hidden.replace(name, f"VAR_{number}")
    lines = predict(tmp_path / "run", write_rows(tmp_path / "hidden.jsonl", [{"code": hidden}, {"code": "f()"}]))
    assert [line["prediction"] for line in lines] == ["VAR_0 apple | VAR_1 river | VAR_2 stone | VAR_3 cloud", ""]
    assert evaluate(tmp_path / "run", tmp_path / "rows.jsonl")["f1"] > 0.7
