"""The scores of `evaluate` and `score`, against scikit-learn and CodeXGLUE's published values."""

import csv
import json
import math
import os
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer

from alike import alike_tokens
from harness import VARIANTS, cognate, read_rows, write_rows
from released import embed
from tuning import DOCSTRINGS, NAMES, SUMMARIES, TASKS, TRACE, TYPING, evaluate, finetune

SUBTOKENS = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\sA-Za-z\d_]"


def tfidf(queries, documents):
    index = TfidfVectorizer(
        analyzer=lambda text: [part.lower() for part in re.findall(SUBTOKENS, text)], sublinear_tf=True
    )
    return metrics.pairwise.cosine_similarity(index.fit(documents).transform(queries), index.transform(documents))


def ngrams(programs):
    def split(code):
        tokens = [token for token in alike_tokens(code) if token not in ("{", "}", ".")]
        return [token[1:-1] if len(token) > 1 and token[0] in "'\"" else token for token in tokens]

    settings = {"token_pattern": None, "lowercase": False, "sublinear_tf": True, "min_df": 2}
    settings["max_df"] = max(10, len(programs) // 5)
    vectors = TfidfVectorizer(tokenizer=split, ngram_range=(1, 3), **settings).fit_transform(programs)
    return metrics.pairwise.cosine_similarity(vectors)


def cosines(model, folder, queries, documents):
    return metrics.pairwise.cosine_similarity(
        *(embed(model, folder, texts=texts).double() for texts in (queries, documents))
    )


def score(task, predictions, data, **options):
    done = cognate("score", predictions, "--task", task, "--data", data, "--json", **options)
    return done.stderr if options else json.loads(done.stdout)


def test_clones(tmp_path, trained):
    classes = read_rows(VARIANTS)
    programs = [code for row in classes for code in row]
    labels = np.array([label for label, row in enumerate(classes) for _ in row])
    scores = evaluate(trained, VARIANTS, "--task", "clones", "--predictions", tmp_path / "answers.jsonl")
    pairs = np.triu_indices(len(labels), 1)
    for ours, similarity in [
        (scores, cosines(trained, tmp_path, programs, programs)),
        (scores["tfidf"], tfidf(programs, programs)),
        (scores["ngram"], ngrams(programs)),
    ]:
        truth, values = (labels[:, None] == labels)[pairs], similarity[pairs].round(6)
        assert ours["auroc"] == pytest.approx(metrics.roc_auc_score(truth, values), abs=1e-3)
        assert ours["average_precision"] == pytest.approx(metrics.average_precision_score(truth, values), abs=1e-3)
        np.fill_diagonal(similarity, -np.inf)
        hits = [
            (labels[np.argsort(-row)] == label)[: sum(labels == label) - 1]
            for row, label in zip(similarity, labels, strict=True)
        ]
        assert ours["map_at_r"] == pytest.approx(
            np.mean([(row * row.cumsum() / np.arange(1, len(row) + 1)).mean() for row in hits])
        )
    assert score("clones", tmp_path / "answers.jsonl", VARIANTS)["map_at_r"] == pytest.approx(scores["map_at_r"])


def test_a_model_that_ties_everything_scores_the_least(tmp_path, trained):
    """The programs differ only beyond the model's reach."""
    rows = [{"code": "a + " * 200 + str(n), "docstring": f"text {n}", "label": n // 3} for n in range(30)]
    data = write_rows(tmp_path / "rows.jsonl", rows)
    clones = evaluate(trained, data, "--task", "clones")
    assert (clones["map_at_r"], clones["auroc"], clones["average_precision"]) == pytest.approx((0, 0.5, 2 / 29))
    search = evaluate(trained, data, "--task", "search")
    assert (search["mrr"], search["recall_at_10"]) == pytest.approx((1 / 30, 0))


def test_a_snippet_in_two_classes_is_no_negative_in_either(tmp_path, trained):
    data = write_rows(tmp_path / "rows.jsonl", [["a b", "a b c"], ["a b", "a b d"], ["x y", "x z"]])
    assert evaluate(trained, data, "--task", "clones")["tfidf"]["map_at_r"] == 1


def test_the_worst_case_falls_with_more_copies(trained):
    few, many = (evaluate(trained, VARIANTS, "--task", "clones", "--adversarial", n) for n in (1, 8))
    for key in ("auroc", "average_precision", "map_at_r"):
        for one, other in [(few, many), (few["tfidf"], many["tfidf"])]:
            assert one[key] == other[key] >= one[f"adversarial_{key}"] >= other[f"adversarial_{key}"]
    assert many["adversarial_auroc"] < few["adversarial_auroc"] < few["auroc"]


def test_search(tmp_path, trained):
    texts, programs = ([row[key] for row in read_rows(DOCSTRINGS)] for key in ("docstring", "code"))
    scores = evaluate(trained, DOCSTRINGS, "--task", "search", "--predictions", tmp_path / "answers.jsonl")
    for ours, similarity in [
        (scores, cosines(trained, tmp_path, texts, programs)),
        (scores["tfidf"], tfidf(texts, programs)),
    ]:
        # With one right answer this is MRR, and it counts ties against it too.
        assert ours["mrr"] == pytest.approx(metrics.label_ranking_average_precision_score(np.eye(12), similarity))
        assert ours["recall_at_5"] == pytest.approx(np.mean((similarity >= similarity.diagonal()[:, None]).sum(1) <= 5))
    assert score("search", tmp_path / "answers.jsonl", DOCSTRINGS)["mrr"] == pytest.approx(scores["mrr"])
    (tmp_path / "answers.jsonl").write_text('{"index": 0, "answers": [0]}\n')
    assert "has no line for 1" in score("search", tmp_path / "answers.jsonl", DOCSTRINGS, status=2)


def test_trace(tmp_path, trained):
    scores = evaluate(trained, TRACE, "--task", "trace", "--predictions", tmp_path / "pairs.csv")
    links = list(csv.reader((TRACE / "link_file").read_text().splitlines()))
    rows = list(csv.reader((tmp_path / "pairs.csv").read_text().splitlines()))[1:]
    truth = np.array([row[:2] in links for row in rows]).reshape(6, 7)
    values = np.array([float(row[2]) for row in rows]).reshape(6, 7)
    assert scores["map"] == pytest.approx(metrics.label_ranking_average_precision_score(truth, values))
    assert scores["mrr"] == pytest.approx(np.mean(1 / (1 + truth.argmax(1))))
    assert scores["precision_at_2"] == pytest.approx(truth[:, :2].mean())
    for beta in (1, 2):
        best = max(metrics.fbeta_score(truth.ravel(), values.ravel() >= least, beta=beta) for least in values.ravel())
        assert scores[f"best_f{beta}"] == pytest.approx(best)


def bleu(predicted, truth):
    ours, theirs = (re.findall(r"[^\W_]+|\S", text.lower()) for text in (predicted, truth))
    product = 1
    for n in range(1, 5):
        guessed, wanted = (Counter(zip(*(words[k:] for k in range(n)), strict=False)) for words in (ours, theirs))
        product *= ((guessed & wanted).total() + (n > 1)) / (guessed.total() + (n > 1))
    return 100 * product**0.25 * math.exp(min(0, 1 - (len(theirs) + 1) / (len(ours) + 1)))


def test_bleu(tmp_path):
    draw = random.Random(0)
    parts = ["a", "B", "the ", " ", " ", "_", ".", "1", "É", "é", "→", "'"]
    pairs = [["x " + "".join(draw.choices(parts, k=draw.randrange(25))) for _ in range(2)] for _ in range(300)]
    for side in (0, 1):
        (tmp_path / str(side)).write_text("".join(f"{n}\t{pair[side]}\n" for n, pair in enumerate(pairs)))
    assert score("summaries", tmp_path / "0", tmp_path / "1")["bleu"] == pytest.approx(
        np.mean([bleu(*pair) for pair in pairs])
    )


def test_the_baselines_of_heads_never_see_their_own_answer(tmp_path, quick):
    rows = [
        {"code": f"function {name}() {{ {body} }}", "docstring": f"{name} it"}
        for name, body in [("go", "a"), ("go", "a()"), ("stop", "b")]
    ]
    data, known = write_rows(tmp_path / "rows.jsonl", rows), write_rows(tmp_path / "known.jsonl", rows[2:])
    finetune(tmp_path / "names", {**quick, **NAMES})
    assert evaluate(tmp_path / "names", data)["tfidf"]["f1"] == pytest.approx(2 / 3)
    assert evaluate(tmp_path / "names", data, "--train", known)["tfidf"]["f1"] == pytest.approx(1 / 3)
    finetune(tmp_path / "summaries", {**quick, **SUMMARIES})
    scores = evaluate(tmp_path / "summaries", data, "--predictions", tmp_path / "out.txt")
    assert scores["tfidf"]["bleu"] == pytest.approx((200 + bleu("go it", "stop it")) / 3)
    assert score("summaries", tmp_path / "out.txt", data)["bleu"] == scores["bleu"]

    finetune(tmp_path / "types", {**quick, **TYPING})
    labelled = [("userCount", "$A$"), ("itemCount", "$A$"), ("title", "$B$"), ("title", "$B$"), ("other", "$C$")]
    (tmp_path / "lines.txt").write_text("".join(f"<s> {name} </s> O {label} O\n" for name, label in labelled))
    scores = evaluate(tmp_path / "types", tmp_path / "lines.txt")
    assert (scores["acc_at_5"], scores["tfidf"]["acc_at_1"], scores["majority"]["acc_at_1"]) == (0, 0.8, 0)


def test_the_baselines_that_copy_words(tmp_path, quick):
    def rows(name, words):
        """`log` is the commonest word of each function, and never in its name."""
        functions = [
            f"function {word}() {{ return log(log, log, {word}Count, {word}Size, {word}s); }}" for word in words
        ]
        return write_rows(tmp_path / name, [{"code": code} for code in functions])

    known = rows("known.jsonl", [f"w{letter}" for letter in "abcdefghijklmnopqrst"])
    finetune(tmp_path / "names", {**quick, **NAMES})
    scores = evaluate(tmp_path / "names", rows("test.jsonl", ["user", "item"]), "--train", known)
    assert scores["commonest"] == pytest.approx({"precision": 1 / 2, "recall": 1, "f1": 2 / 3})
    assert (scores["copy"]["f1"], scores["tfidf"]["f1"]) == (1, 0)


def test_a_hidden_name_is_guessed_from_its_uses(tmp_path, quick):
    def rows(name, bodies):
        return write_rows(tmp_path / name, [{"code": f"{body};", "language": "javascript"} for body in bodies])

    known = rows("known.jsonl", ["for (let i = 0; i < n; i++) f()", "let error = new Error()", "let error = g(1)"])
    test = rows("test.jsonl", ["for (let i = 1; i < 9; i++) h()", "let error = new Error('a')"])
    finetune(tmp_path / "run", {**quick, **TASKS["deobfuscate"]})
    scores = evaluate(tmp_path / "run", test, "--train", known)
    assert (scores["tfidf"]["f1"], scores["majority"]["f1"]) == (1, 0.5)
    assert evaluate(tmp_path / "run", test)["tfidf"]["f1"] == 0


@pytest.mark.skipif("CODEXGLUE_EXAMPLES" not in os.environ, reason="CODEXGLUE_EXAMPLES names no folder")
def test_codexglues_published_values():
    """The folder holds the example files of its three evaluators."""
    folder = Path(os.environ["CODEXGLUE_EXAMPLES"])
    assert score("summaries", folder / "bleu/predictions.txt", folder / "bleu/reference.txt")["bleu"] == pytest.approx(
        9.554726113590661, abs=1e-12
    )
    for task, name, value in [("clones", "map_at_r", 0.5833), ("search", "mrr", 0.4233)]:
        assert round(score(task, folder / name / "predictions.jsonl", folder / name / "test.jsonl")[name], 4) == value
