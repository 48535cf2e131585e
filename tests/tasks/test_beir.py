"""Scores on folders in BEIR's layout, against pytrec_eval."""

import collections
import json
import math
import random

import pytest
import pytrec_eval

from harness import SAVED_AS, SOURCE, cognate, metrics, write_rows
from mock_hub import Hub, files_in
from released import embed
from tuning import DOCSTRINGS, SEARCH, evaluate, finetune

WORDS = "parse date split list sum file read write sort merge map count text line open close tree node".split()  # noqa: SIM905
MEASURES = {"ndcg_at_10": "ndcg_cut_10", "mrr": "recip_rank", "recall_at_5": "recall_5", "recall_at_10": "recall_10"}


class Benchmark:
    def __init__(self, folder, seed=0):
        draw = random.Random(seed)
        self.folder = folder
        self.corpus = {f"d{n}": " ".join(draw.choices(WORDS, k=4 + n)) for n in range(40)}
        self.queries = {f"q{n}": " ".join(draw.choices(WORDS, k=5)) for n in range(15)}
        self.qrels = {
            query: {
                document: draw.randrange(4) for document in draw.sample([*self.corpus, "gone"], draw.randint(1, 14))
            }
            for query in list(self.queries)[:12]
        }
        self.documents = [
            {"_id": key, "title": text.split(" ", 1)[0], "text": text.split(" ", 1)[1]}
            for key, text in self.corpus.items()
        ]
        self.texts = [{"_id": key, "text": text} for key, text in self.queries.items()]
        self.judgements = [(query, *entry) for query, grades in self.qrels.items() for entry in grades.items()]
        (folder / "qrels").mkdir(parents=True)
        write_rows(folder / "corpus.jsonl", self.documents)
        write_rows(folder / "queries.jsonl", self.texts)
        self.table = "query-id\tcorpus-id\tscore\n" + "".join("{}\t{}\t{}\n".format(*row) for row in self.judgements)
        (folder / "qrels" / "test.tsv").write_text(self.table)

    def scores_of(self, run):
        each = pytrec_eval.RelevanceEvaluator(self.qrels, {"ndcg_cut.10", "recip_rank", "recall.5,10"}).evaluate(run)
        return {ours: sum(one[theirs] for one in each.values()) / len(each) for ours, theirs in MEASURES.items()}

    def bm25(self, query):
        counts = {key: collections.Counter(text.split()) for key, text in self.corpus.items()}
        mean = sum(one.total() for one in counts.values()) / len(counts)
        held = collections.Counter(word for one in counts.values() for word in one)
        return {
            key: sum(
                math.log(1 + (len(counts) - held[word] + 0.5) / (held[word] + 0.5))
                * 2.2
                * one[word]
                / (one[word] + 1.2 * (0.25 + 0.75 * one.total() / mean))
                for word in set(self.queries[query].split())
            )
            - 1e-6 * self.qrels[query].get(key, 0)  # ties count against
            for key, one in counts.items()
        }


@pytest.fixture
def benchmark(tmp_path):
    return Benchmark(tmp_path / "set")


def search(model, data, *options):
    return evaluate(model, data, "--task", "search", *options)


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_are_pytrec_evals_of_the_run(tmp_path, trained, seed):
    benchmark = Benchmark(tmp_path / "set", seed)
    scores = search(trained, benchmark.folder, "--run", tmp_path / "a.trec", "--predictions", tmp_path / "a.jsonl")
    with (tmp_path / "a.trec").open() as lines:
        run = pytrec_eval.parse_run(lines)
    assert run.keys() == benchmark.qrels.keys() and scores["examples"] == 12
    assert {name: scores[name] for name in MEASURES} == pytest.approx(benchmark.scores_of(run))
    lexical = benchmark.scores_of({query: benchmark.bm25(query) for query in benchmark.qrels})
    assert {name: scores["bm25"][name] for name in MEASURES} == pytest.approx(lexical)
    again = cognate("score", tmp_path / "a.jsonl", "--task", "search", "--data", benchmark.folder, "--json")
    assert json.loads(again.stdout)["mrr"] == pytest.approx(scores["mrr"])


def test_the_run_holds_the_cosines_of_the_first_dimensions(tmp_path, trained, benchmark, device):
    flags = ["--dimensions", 5, "--device", device["run.device"]]
    search(trained, benchmark.folder, "--run", tmp_path / "a.trec", "--top", 3, *flags)
    texts = [benchmark.queries["q0"], *benchmark.corpus.values()]
    cut = embed(trained, tmp_path, *flags, texts=texts)
    assert cut.allclose(embed(trained, tmp_path, texts=texts)[:, :5], atol=1e-5)
    best = (cut[1:] @ cut[0] / cut[1:].norm(dim=1) / cut[0].norm()).topk(3)
    lines = [line.split() for line in (tmp_path / "a.trec").read_text().splitlines()]
    assert len(lines) == 36 and [line[2] for line in lines[:3]] == [f"d{n}" for n in best.indices]
    assert [float(line[4]) for line in lines[:3]] == pytest.approx(best.values.tolist(), abs=1e-5)


def test_each_width_has_its_own_index(tmp_path, trained):
    def best(*flags):
        done = cognate("search", trained, SOURCE, "--text", "split text", "--json", *flags)
        return [match["score"] for match in json.loads(done.stdout)], "embedded 0 functions" in done.stderr

    whole, cut = best(), best("--dimensions", 4)
    assert whole[0] != cut[0] and not cut[1]
    assert best() == (whole[0], True) and best("--dimensions", 4) == (cut[0], True)
    assert "vectors have 16" in cognate("clones", trained, SOURCE, "--dimensions", 17, status=2).stderr


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_judgements_as_people_save_them(trained, benchmark, saved_as):
    clean = search(trained, benchmark.folder)
    (benchmark.folder / "qrels" / "test.tsv").write_bytes(SAVED_AS[saved_as](benchmark.table))
    assert search(trained, benchmark.folder) == clean


def test_the_parquet_layouts_of_coir_and_mteb(tmp_path, trained, benchmark):
    import polars

    judgements = [dict(zip(("query-id", "corpus-id", "score"), row, strict=True)) for row in benchmark.judgements]
    parts = {"corpus/corpus": benchmark.documents, "queries/queries": benchmark.texts}
    for name, rows in {**parts, "data/test": judgements, "data/train": judgements[:3]}.items():
        (tmp_path / "coir" / name).parent.mkdir(parents=True, exist_ok=True)
        polars.DataFrame(rows).write_parquet(tmp_path / "coir" / f"{name}-00000-of-00001.parquet")
    assert search(trained, tmp_path / "coir") == search(trained, benchmark.folder)
    assert search(trained, tmp_path / "coir", "--split", "train")["examples"] < 12
    files = {"go-" + name.replace("data/", "qrels/"): content for name, content in files_in(tmp_path / "coir").items()}
    with Hub(files, tmp_path / "home") as hub:
        done = hub.run("evaluate", trained, "--task", "search", "--json", "--data", "hf:owner/rows/go")
    assert json.loads(done.stdout) == search(trained, benchmark.folder)


def test_a_run_trains_on_one_split_and_validates_on_another(tmp_path, quick, benchmark):
    (benchmark.folder / "qrels" / "train.tsv").write_text(
        "query-id\tcorpus-id\tscore\nq12\td1\t1\nq13\td2\t2\nq13\td3\t0\n"
    )
    settings = {**quick, **SEARCH, "data.train": benchmark.folder, "data.valid": benchmark.folder, "train.steps": 1}
    assert "holds 2 examples" in finetune(tmp_path / "run", settings).stderr
    assert metrics(tmp_path / "run", "valid_mrr") == [
        (pytest.approx(search(tmp_path / "run", benchmark.folder)["mrr"]),)
    ]
    assert "scored on 30 held-out" in finetune(tmp_path / "few", {**settings, "validation.examples": 30}).stderr


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("qrels/test.tsv", "q1\td39\thigh\n", "test.tsv:{}: `score` must be a finite number"),
        ("qrels/test.tsv", "q99\td1\t1\n", "the queries lack 1 of those judged here, such as q99"),
        ("corpus.jsonl", '{"_id": "d1", "text": "again"}\n', "corpus.jsonl:{}: the id d1 is taken already"),
        ("queries.jsonl", '{"text": "nameless"}\n', "queries.jsonl:{}: the row has no `_id`"),
    ],
)
def test_faults_are_named(trained, benchmark, file, line, message):
    text = (benchmark.folder / file).read_text() + line
    (benchmark.folder / file).write_text(text)
    done = cognate("evaluate", trained, "--task", "search", "--data", benchmark.folder, status=2)
    assert message.format(text.count("\n")) in done.stderr


def test_splits_and_outputs_are_checked(trained, benchmark):
    def refusal(data, *flags):
        return cognate("evaluate", trained, "--task", "search", "--data", data, *flags, status=2).stderr

    assert "no split called dev; it has test" in refusal(benchmark.folder, "--split", "dev")
    assert "has no splits" in refusal(DOCSTRINGS, "--split", "test")
    refusal(benchmark.folder, "--run", benchmark.folder / "qrels" / "test.tsv")
    assert (benchmark.folder / "qrels" / "test.tsv").read_text() == benchmark.table
