"""The objectives of `translate` against stock PyTorch, and its rows, scores and errors."""

import math
import re
from collections import Counter

import pytest
import sentencepiece
import torch

from harness import checkpoints, cognate, metrics, read_rows, token_ids, write_rows
from stock_heads import Writer
from tuning import TRANSLATE, TRANSLATIONS, evaluate, finetune, predict

ROWS = read_rows(TRANSLATIONS)
PARALLEL, ALONE = ROWS[:4], ROWS[16:20]
NO_NOISE = {"task.word_shuffle": 0, "task.word_dropout": 0, "task.word_blank": 0}
PLACES = {"javascript": 0, "python": 1}


def mean_loss(writer, triples):
    picked = [writer(source, target[:-1], language).gather(1, target[1:, None]) for source, target, language in triples]
    return float(-torch.cat(picked).mean().detach())


def test_each_objective_and_its_weight(tmp_path, device):
    weights = {"task.parallel": 2, "task.denoising": ["0:1", "2:0"], "task.back_translation": ["1:0", "2:3"]}
    rows = {"data.train": write_rows(tmp_path / "rows.jsonl", PARALLEL + ALONE), "train.batch_size": 8}
    still = {"optimizer.lr": 0, "model.dropout": 0, "data.max_length": 24, "decoder.max_length": 24}
    finetune(tmp_path / "run", {**device, **TRANSLATE, **NO_NOISE, **weights, **rows, **still})
    model = checkpoints(tmp_path / "run")[-1]
    writer = Writer.from_export(model)
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(model / "tokenizer.model"))
    parallel = mean_loss(
        writer, [(*token_ids(model, [row["code"], row["target"]]), PLACES[row["target_language"]]) for row in PARALLEL]
    )
    own = [(token_ids(model, [row["code"]])[0], PLACES[row["language"]]) for row in ALONE]
    denoising = mean_loss(writer, [(ids, ids, place) for ids, place in own])
    translated = [torch.tensor(writer.search_ids(ids, pieces, 1, 24, language=1 - place)) for ids, place in own]
    back = mean_loss(writer, [(other, *rest) for other, rest in zip(translated, own, strict=True)])
    lines = read_rows(tmp_path / "run" / "metrics.jsonl")
    assert [line["loss"] for line in lines] == pytest.approx(
        [2 * parallel + denoising, 2 * parallel + denoising / 2, 2 * parallel + 3 * back], rel=1e-4
    )
    assert lines[2]["back_translation_loss"] == pytest.approx(back, rel=1e-4)
    assert "denoising_loss" not in lines[2]


def corpus_bleu(predictions, truths):
    def words(code):
        return re.findall(r"===|!==|\+=|&&|\|\||\w+|\S", code)

    def grams(code, n):
        return Counter(zip(*(words(code)[i:] for i in range(n)), strict=False))

    shares = [
        sum((grams(one, n) & grams(truth, n)).total() for one, truth in zip(predictions, truths, strict=True))
        / sum(grams(one, n).total() for one in predictions)
        for n in (1, 2, 3, 4)
    ]
    brevity = 1 - sum(len(words(truth)) for truth in truths) / sum(len(words(one)) for one in predictions)
    return 100 * math.prod(shares) ** 0.25 * math.exp(min(0, brevity))


def test_columns_scores_and_predictions(tmp_path):
    pairs = [{"py": row["code"], "js": row["target"]} for row in ROWS[:16:2]]
    named = {"data.columns.code": "py", "data.columns.target": "js", "task.languages": ["Python", "javascript"]}
    shape = {"model.width": 32, "model.layers": 1, "model.heads": 2, "model.dropout": 0, "decoder.max_length": 128}
    schedule = {"optimizer.lr": 1e-2, "optimizer.clip_norm": 1, "train.steps": 120, "data.vocab_size": 500}
    path = write_rows(tmp_path / "pairs.jsonl", pairs)
    finetune(tmp_path / "run", {**TRANSLATE, **named, **shape, **schedule, "data.train": path, "log.every": 60})
    lines = predict(tmp_path / "run", path, "--column", "code=py")
    assert [line["prediction"] for line in lines] == [pair["js"] for pair in pairs]
    assert {(line["from"], line["to"]) for line in lines} == {("python", "javascript")}

    truths = [pair["js"].replace("return", "return 1 +" if n < 2 else "\n return") for n, pair in enumerate(pairs)]
    rows = [{"code": pair["py"], "target": truth} for pair, truth in zip(pairs, truths, strict=True)]
    scores = evaluate(tmp_path / "run", write_rows(tmp_path / "test.jsonl", rows + ALONE))
    assert (scores["examples"], scores["exact_match"], scores["copy"]["exact_match"]) == (8, 0.75, 0)
    assert scores["bleu"] == pytest.approx(corpus_bleu([pair["js"] for pair in pairs], truths))
    assert 0 < scores["copy"]["bleu"] < scores["bleu"]


def test_an_xlm_from_scratch_with_a_narrower_decoder(tmp_path, device):
    shape = {
        "model.kind": "xlm",
        "model.languages": ["python", "javascript"],
        "decoder.width": 8,
        "decoder.tied": False,
    }
    finetune(tmp_path / "run", {**device, **TRANSLATE, **shape, "train.steps": 8, "optimizer.lr": 1e-2})
    losses = metrics(tmp_path / "run", "denoising_loss")
    assert losses[-1] < losses[0]


def test_a_second_run_may_turn_the_direction(tmp_path, quick):
    finetune(tmp_path / "first", {**quick, **TRANSLATE, "task.languages": ["python", "javascript"]})
    bare = [{"code": row["code"], "target": row["target"]} for row in PARALLEL]
    rows = write_rows(tmp_path / "rows.jsonl", [*bare, {**PARALLEL[0], "language": "go"}, *ALONE])
    again = {"init": tmp_path / "first", "task.languages": ["javascript", "python"], "data.train": rows}
    assert "new: nothing" in finetune(tmp_path / "second", {**TRANSLATE, **again, "data.valid": rows}).stderr
    assert "valid_bleu" in read_rows(tmp_path / "second" / "metrics.jsonl")[-1]
    for run, direction in {"first": ("python", "javascript"), "second": ("javascript", "python")}.items():
        (line,) = predict(tmp_path / run, write_rows(tmp_path / "bare.jsonl", bare[:1]))
        assert (line["from"], line["to"]) == direction


def test_rows_in_other_languages_are_counted(tmp_path, quick):
    rows = write_rows(tmp_path / "rows.jsonl", [*ALONE, {"code": "func f() {}", "language": "go"}])
    settings = {**quick, **TRANSLATE, "data.train": rows, "train.batch_size": 5, "task.mask_length": "poisson"}
    log = finetune(tmp_path / "run", {**settings, "task.languages": ["python", "javascript"]}).stderr
    assert "left out 3 examples in languages that task.languages lacks" in log
    assert min(metrics(tmp_path / "run", "denoising_loss", "back_translation_loss")[0]) > 0


@pytest.mark.parametrize(
    ("settings", "rows", "message"),
    [
        ({"task.denoising": ["5:1", "5:0"]}, ALONE, "STEP:WEIGHT with rising steps"),
        ({"task.back_translation": -1}, ALONE, "a weight of 0 or more"),
        ({"task.languages": ["go"]}, ALONE, "give two or more"),
        ({}, ALONE[:1], "name only python"),
        ({"data.split_names": True}, ALONE, "without data.split_names"),
        ({"model.kind": "xlm", "model.language_embedding": False}, ALONE, "which language to write"),
        ({"decoder.width": 8}, ALONE, "only to the kind xlm"),
        ({"decoder.kind": "codexglue"}, ALONE, "needs the model.kind bert"),
        ({"task.languages": ["a", "b", "c"]}, [{"code": "x", "target": "y"}], "rows.jsonl:1: with over two languages"),
        ({"data.valid_fraction": 0.5}, ROWS[16:], "translation in `target`"),
    ],
)
def test_what_is_refused(tmp_path, quick, settings, rows, message):
    given = {**quick, **TRANSLATE, "data.train": write_rows(tmp_path / "rows.jsonl", rows), **settings}
    assert message in finetune(tmp_path / "run", given, status=2).stderr


def test_flags_of_other_tasks_are_refused(trained):
    for flag, value in {"--to": "java", "--from": "java", "--output-length": 9, "--length-penalty": 1}.items():
        done = cognate("predict", trained, TRANSLATIONS, "--task", "clones", flag, value, status=2)
        assert f"{flag} does not apply" in done.stderr
