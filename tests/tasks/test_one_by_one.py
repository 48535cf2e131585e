"""Deobfuscation that asks for each name apart."""

import json
import re
from itertools import permutations

import pytest
import sentencepiece

from harness import checkpoints, cognate, probe, write_config, write_rows
from tuning import COPYING, LSTM, TASKS, evaluate, finetune, predict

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

    noisy = {"code": "// was VAR_7\nenvVar[1]; note('VAR_9');\n" + FILLER + hidden, "language": "javascript"}
    done = cognate("predict", tmp_path / "run", write_rows(tmp_path / "noisy.jsonl", [noisy]))
    assert json.loads(done.stdout)["prediction"] == lines[0]["prediction"]
    assert "1 input was truncated" in done.stderr


@pytest.mark.parametrize("decoder", ["transformer", "lstm", "contracode_lstm"])
def test_names_that_share_an_input_are_answered_as_if_alone(tmp_path, device, decoder):
    """With names split, `var_1` has the tokens of `VAR_1`, but is not asked for."""
    shape = {**LSTM, "decoder.kind": decoder, "decoder.max_length": 8, "optimizer.lr": 1e-2, "train.steps": 20}
    finetune(tmp_path / "run", {**settings_for(tmp_path), **shape})
    codes = [f"var var_0 = {first}(); var var_1 = {second}();" for first, second in permutations(NAMES.values(), 2)]

    def answers(asked):
        rows = write_rows(tmp_path / "asked.jsonl", [{"code": re.sub(f"var(?=_{asked})", "VAR", c)} for c in codes])
        return [line["prediction"] for line in predict(tmp_path / "run", rows)]

    assert answers("[01]") == [" | ".join(pair) for pair in zip(answers("0"), answers("1"), strict=True)]


def test_init_hands_it_on(tmp_path):
    finetune(tmp_path / "first", {**settings_for(tmp_path), "train.steps": 1})
    later = {**settings_for(tmp_path), "init": tmp_path / "first", "data.vocab_size": None, "train.steps": 1}
    for given, expected in ((None, True), (False, False)):
        finetune(tmp_path / str(given), {**later, "objective.one_by_one": given})
        assert ("one_by_one" in (checkpoints(tmp_path / str(given))[-1] / "config.json").read_text()) == expected
