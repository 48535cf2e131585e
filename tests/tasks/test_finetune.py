"""The command's own rules: configs, the best checkpoint, starting points, and what the examples hold."""

import json
import shutil

import pytest
import sentencepiece

from harness import (
    FUNCTIONS,
    ROOT,
    SOURCE,
    VARIANTS,
    checkpoints,
    cognate,
    metrics,
    probe,
    read_rows,
    saved,
    shipped_configs,
    write_config,
    write_rows,
)
from released import hugging_face_model
from tuning import (
    CLONES,
    DOCSTRINGS,
    NAMES,
    SEARCH,
    SIAMESE,
    SUMMARIES,
    TASKS,
    TRACE,
    TYPES,
    TYPING,
    evaluate,
    finetune,
    predict,
)


def first_batch(tmp_path, quick, settings):
    """The text of each view."""
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(quick["data.tokenizer"]))
    config = write_config(tmp_path / "run", {**quick, "data.max_length": 400, **settings})
    return [[pieces.decode(view) for view in example["views"]] for example in probe("batch", config, 1)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({**CLONES, "objective.queue": 5}, "objective.queue does not apply to `cognate finetune`"),
        ({**CLONES, "decoder.beam": 2}, "decoder.beam does not apply unless"),
        ({**CLONES, "task.hard_negatives": 2}, "does not apply when task.kind is clones"),
        ({**CLONES, "task.freeze_encoder": True}, "would keep random weights"),
        ({**CLONES, "optimizer.encoder_lr": 1e-5}, "nothing to train"),
        ({**CLONES, "task.augment": 0, "augment.reformat": 1}, "when task.augment is 0"),
        ({**CLONES, "data.train": FUNCTIONS}, "functions.jsonl:1: the row has no `label`"),
        ({**CLONES, "data.train": VARIANTS, "train.batch_size": 1}, "needs 2 or more"),
        ({**SEARCH, "data.train": FUNCTIONS}, "24 undocumented functions"),
        ({**TYPING, "augment.compress": 1}, "only rename_variables keeps"),
        ({**TYPING, "data.train": FUNCTIONS}, "not a line of DeepTyper's"),
        ({**NAMES, "decoder.heads": 3}, "does not divide model.width"),
        ({**NAMES, "model.projection": 8}, "the task names trains no projection head"),
        ({**SIAMESE, "data.train": SOURCE}, "has no commit_file"),
        ({**TASKS["deobfuscate"], "data.train": VARIANTS, "data.language": "lua"}, "nothing to deobfuscate"),
        ({"task.freeze_encoder": True}, "does not apply to `cognate pretrain`"),
        ({**SUMMARIES, "train.memory_budget": "50MB"}, "the smallest budget that would do"),
    ],
)
def test_refusals(tmp_path, quick, settings, message):
    assert message in finetune(tmp_path / "run", {**quick, **settings}, status=2).stderr


@pytest.mark.parametrize("name", sorted({*shipped_configs(finetuning=True), "deobfuscate.yaml"} - {"adapt.yaml"}))
def test_the_shipped_configs_run(tmp_path, name):
    settings = {"run.dir": tmp_path / "run", "train.steps": 1, "train.batch_size": 4, "data.max_length": 64}
    text = (ROOT / "configs" / name).read_text()
    if "\nmodel: {kind:" not in text:
        hugging_face_model(tmp_path / "bert", "Bert")
        settings["init"] = tmp_path / "bert"
    options = [ROOT / "configs" / name, *(f"--set={key}={value}" for key, value in settings.items())]
    assert json.loads(cognate("plan", *options, "--json", cwd=ROOT).stdout)["steps"] == 1
    cognate("pretrain" if name == "deobfuscate.yaml" else "finetune", *options, cwd=ROOT)
    assert "{kind: " + json.loads(cognate("inspect", tmp_path / "run", "--json").stdout)["task"] in text


def test_the_best_checkpoint_outlives_the_others_and_patience_survives_a_resume(tmp_path, quick):
    run = tmp_path / "run"
    # The held-out labels are wrong, so the score does not rise with training.
    programs = [code for row in read_rows(VARIANTS) for code in row]
    valid = write_rows(tmp_path / "valid.jsonl", [{"code": code, "label": n % 5} for n, code in enumerate(programs)])
    watch = {
        "data.valid": valid,
        "validation.every": 1,
        "validation.patience": 6,
        "checkpoint.every": 1,
        "checkpoint.keep": 1,
    }
    settings = {**quick, **CLONES, **watch, "optimizer.schedule": "constant", "optimizer.lr": 1e-2}
    finetune(run, {**settings, "train.steps": 3})
    done = cognate("resume", run, "--set", "train.steps=500")
    scores = [score for (score,) in metrics(run, "valid_map_at_r")]
    best = scores.index(max(scores)) + 1
    assert len(scores) == best + 6
    assert [path.name for path in checkpoints(run)] == [f"step-{step:08}" for step in (best, best + 6)]
    assert f"the best is step {best}," in done.stdout
    moved = shutil.move(run, tmp_path / "moved")
    assert evaluate(moved / "best", valid)["map_at_r"] == pytest.approx(max(scores))


def test_a_decoder_and_a_text_encoder_come_from_init_if_they_fit(tmp_path, quick):
    first = tmp_path / "first"
    finetune(first, {**quick, **TASKS["deobfuscate"], "decoder.layers": 3})
    still = {"init": first, "optimizer.lr": 0}
    assert "new: nothing" in finetune(tmp_path / "same", {**NAMES, **still}).stderr
    assert saved(tmp_path / "same", "decoder").equal(saved(first, "decoder"))
    assert "new: decoder" in finetune(tmp_path / "other", {**NAMES, **still, "decoder.layers": 1}).stderr
    finetune(tmp_path / "twin", {**TASKS["twin"], **still})
    assert saved(tmp_path / "twin", "text_encoder").equal(saved(first, "model"))
    # A new link head ranks as the encoder alone does.
    assert evaluate(tmp_path / "twin", TRACE)["map"] == evaluate(first, TRACE, "--task", "trace")["map"]


def test_a_corpus_sorted_by_label_is_mixed_from_the_first_step(tmp_path, quick):
    rows = write_rows(
        tmp_path / "rows.jsonl", [{"code": f"{n // 20_000} {n}", "label": n // 20_000} for n in range(60_000)]
    )
    pairs = first_batch(tmp_path, quick, {**CLONES, "data.train": rows, "train.batch_size": 40})
    assert {program[0] for program, _ in pairs} == set("012")
    assert all(program[0] == mate[0] and program != mate for program, mate in pairs)
    held_out = finetune(tmp_path / "valid", {**quick, **CLONES, "data.valid": rows, "validation.examples": 60})
    assert "scored on 60 held-out" in held_out.stderr


def test_hard_negatives_share_words_and_are_never_answers(tmp_path, quick):
    words = [a + b for a in "abcdefgh" for b in "xyz"]
    rows = [
        {"docstring": f"find {word} {n}", "code": f"{word}(v{'i' * (n // 2)})"} for word in words for n in range(30)
    ]
    for text, code, *decoys in first_batch(
        tmp_path, quick, {**SEARCH, "data.train": write_rows(tmp_path / "rows", rows), "task.hard_negatives": 2}
    ):
        assert len(decoys) == 2
        assert all(decoy != code and decoy[:2] == text.split()[1] for decoy in decoys)


def test_the_answer_is_not_in_the_input(tmp_path, quick):
    row = {
        "func_name": "Tree.walk_up",
        "docstring": "Goes to the root.",
        "code": 'def walk_up(self):\n    """Goes to the root."""\n    return self.walk_up()',
    }
    one = {"data.train": write_rows(tmp_path / "rows.jsonl", [row]), "train.batch_size": 1}
    assert first_batch(tmp_path, quick, {**NAMES, **one}) == [[row["code"].replace("walk_up", "x"), "walk_up"]]
    assert first_batch(tmp_path, quick, {**SUMMARIES, **one}) == [
        [row["code"].replace('"""Goes to the root."""', ""), row["docstring"]]
    ]
    hidden = first_batch(tmp_path, quick, {**TASKS["deobfuscate"], **one, "objective.obfuscation": 1})
    assert hidden == [
        [row["code"].replace("walk_up", "FUNC_0").replace('"""Goes to the root."""', '""'), "FUNC_0 walk_up"]
    ]


def test_augmentation_is_off_until_it_is_asked_for(tmp_path, quick):
    originals = {row["code"] for row in read_rows(DOCSTRINGS)}
    assert all(views[1] in originals for views in first_batch(tmp_path, quick, SEARCH))
    assert not any(
        views[1] in originals for views in first_batch(tmp_path, quick, {**SEARCH, "augment.mangle_identifiers": 1})
    )
    plain, renamed = (
        first_batch(tmp_path, quick, {**TYPING, **more}) for more in ({}, {"augment.rename_variables": 1})
    )
    assert all(before != after for before, after in zip(plain, renamed, strict=True))


def test_a_lower_case_tokenizer_keeps_the_words_of_a_name(tmp_path):
    _, library = hugging_face_model(tmp_path / "bert", "Bert")
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": "function itemCount() {}"}])
    settings = {**NAMES, "init": tmp_path / "bert", "data.train": rows, "data.max_length": 64}
    assert (
        probe("batch", write_config(tmp_path / "run", settings), 1)[0]["views"][1] == library.encode("item count").ids
    )


def test_predictions_need_no_labels(tmp_path, quick, trained):
    for name in ("types", "names"):
        finetune(tmp_path / name, {**quick, **TASKS[name]})
    source = tmp_path / "a.ts"
    source.write_text(
        "// note\nfunction twice(count: Big) {\n  return count * 2 + 'a b'.length; // more\n}\nlet top;\n"
    )
    (line,) = predict(tmp_path / "types", source)
    assert [(one["line"], one["name"]) for one in line["types"]] == [
        (2, "twice"),
        (2, "count"),
        (3, "count"),
        (3, "length"),
        (5, "top"),
    ]
    assert [len(line["types"]) for line in predict(tmp_path / "types", TYPES)] == [
        text.count("$") // 2 for text in TYPES.read_text().splitlines()
    ]
    assert [line["name"] for line in predict(tmp_path / "names", source)] == ["twice"]
    assert [len(line["answers"]) for line in predict(trained, FUNCTIONS, "--task", "clones", "--top", 3)] == [3] * 24
    for model, options, message in [
        (trained, [], "add --task"),
        (trained, ["--task", "names"], "has no head for names"),
        (tmp_path / "types", ["--beam", 2], "--beam does not apply"),
        (tmp_path / "names", ["--pool", "max"], "--pool does not apply"),
        (tmp_path / "names", ["-o", source], "both an input and the output"),
    ]:
        assert message in cognate("predict", model, source, *options, status=2).stderr


def test_a_docstring_is_found_however_a_data_set_wrote_it(tmp_path, quick):
    code = 'def f(a):\n    """Adds one, and\n    more.\n\n    :param a: any\n    """\n    return a'
    rows = [
        {"code": code, "docstring_tokens": ["Adds", "one", "and", "more", "."]},
        {"code": code, "docstring": "Adds one, and\nmore."},
        {"code": "// Adds  one\nadd(one)", "docstring": "Adds one"},
    ]
    settings = {
        **SUMMARIES,
        "data.train": write_rows(tmp_path / "rows", rows),
        "data.shuffle": False,
        "train.batch_size": 3,
    }
    assert [views[0].split() for views in first_batch(tmp_path, quick, settings)] == [
        *[["def", "f(a):", "return", "a"]] * 2,
        ["add(one)"],
    ]


def test_only_the_placeholders_in_sight_are_asked_for(tmp_path, quick):
    rows = write_rows(tmp_path / "rows", [{"code": "let near;" + " 1;" * 400 + "let far;", "language": "javascript"}])
    settings = {**TASKS["deobfuscate"], "data.train": rows, "objective.obfuscation": 1, "train.batch_size": 1}
    assert first_batch(tmp_path, quick, settings)[0][1] == "VAR_0 near"


def test_a_skipped_row_shifts_no_index(tmp_path, trained):
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": "f()"}, *read_rows(DOCSTRINGS)])
    evaluate(trained, rows, "--task", "search", "--predictions", tmp_path / "out")
    for lines in (read_rows(tmp_path / "out"), predict(trained, rows, "--task", "search")):
        assert [line["index"] for line in lines] == [str(n) for n in range(1, 13)]


def test_validation_takes_links_first_and_forgets_scores_of_other_examples(tmp_path, quick):
    run, folder = tmp_path / "run", shutil.copytree(TRACE, tmp_path / "split")
    header, rows = (folder / "commit_file").read_text().split("\n", 1)
    (folder / "commit_file").write_text(header + "\n" + "".join(f"u{n},unlinked {n}\n" for n in range(50)) + rows)
    finetune(run, {**quick, **SIAMESE, "data.valid": folder, "validation.examples": 7, "optimizer.lr": 0})
    done = cognate("resume", run, "--set", "train.steps=4", "--set", "validation.examples=50")
    assert "start afresh" in done.stderr
    few, many = (line["valid_map"] for line in read_rows(run / "metrics.jsonl")[2:])
    assert many < few
    assert "the best is step 4" in done.stdout
