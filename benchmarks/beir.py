"""nDCG@10 on a folder in BEIR's layout: ours, pytrec_eval's of our run, and sentence-transformers' own."""

import argparse
import csv
import json
import tempfile
from importlib import import_module as load
from pathlib import Path

from product import COGNATE, measure, read_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="its name on the Hugging Face Hub")
    parser.add_argument("folder", type=Path, help="with the split `test`")
    args = parser.parse_args()

    grades: dict[str, dict[str, int]] = {}
    for row in csv.DictReader((args.folder / "qrels" / "test.tsv").read_text().splitlines(), delimiter="\t"):
        grades.setdefault(row["query-id"], {})[row["corpus-id"]] = int(row["score"])
    trec = load("pytrec_eval")
    with tempfile.TemporaryDirectory() as scratch:
        run = Path(scratch, "run.trec")
        flags = ["--task", "search", "--json", "--run", str(run)]
        ours = json.loads(measure([COGNATE, "evaluate", f"hf:{args.model}", "--data", args.folder, *flags]).output)
        each = trec.RelevanceEvaluator(grades, {"ndcg_cut.10"}).evaluate(trec.parse_run(run.read_text().splitlines()))

    corpus, queries = (
        {row["_id"]: f"{row.get('title', '')} {row['text']}".strip() for row in read_rows(next(args.folder.glob(name)))}
        for name in ("corpus.jsonl*", "queries.jsonl*")
    )
    relevant = {query: {key for key, grade in some.items() if grade > 0} for query, some in grades.items()}
    evaluation = load("sentence_transformers.sentence_transformer.evaluation")
    model = load("sentence_transformers").SentenceTransformer(args.model, device="cpu").float()
    theirs = evaluation.InformationRetrievalEvaluator(queries, corpus, relevant, write_csv=False)(model)
    result = {
        "cognate": ours["ndcg_at_10"],
        "pytrec_eval": sum(one["ndcg_cut_10"] for one in each.values()) / len(each),
        "sentence_transformers": theirs["cosine_ndcg@10"],
        "bm25": ours["bm25"]["ndcg_at_10"],
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
