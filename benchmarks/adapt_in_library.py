"""The job of configs/adapt.yaml in sentence-transformers' trainer. benchmarks/adapt.py runs it."""

import argparse
from importlib import import_module as load
from pathlib import Path

from adapt import CONFIG
from product import read_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("output")
    parser.add_argument("steps", type=int)
    parser.add_argument("batch_size", type=int)
    args = parser.parse_args()

    library, losses = load("sentence_transformers"), load("sentence_transformers.sentence_transformer.losses")
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    model = library.SentenceTransformer(
        CONFIG["init"].removeprefix("hf:"), device="cpu", config_kwargs=no_dropout
    ).float()
    own_length, model.max_seq_length = model.max_seq_length, CONFIG["data"]["train_length"]
    rows = [{"anchor": row["docstring"], "positive": row["code"]} for row in read_rows(args.pairs)]
    settings = library.SentenceTransformerTrainingArguments(
        args.output,
        max_steps=args.steps,
        per_device_train_batch_size=args.batch_size,
        learning_rate=CONFIG["optimizer"]["lr"],
        warmup_steps=CONFIG["optimizer"]["warmup_steps"],
        batch_sampler="no_duplicates",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    loss = losses.MultipleNegativesSymmetricRankingLoss(model, scale=1 / CONFIG["task"]["temperature"])
    data = load("datasets").Dataset.from_list(rows)
    library.SentenceTransformerTrainer(model, settings, train_dataset=data, loss=loss).train()
    model.max_seq_length = own_length
    model.save(args.output)


if __name__ == "__main__":
    main()
