"""Tiny runs of each fine-tuning task."""

import json

from harness import ROOT, VARIANTS, cognate, write_config

DOCSTRINGS, TYPES, TRACE = (ROOT / "data" / name for name in ("docstrings.jsonl", "types.txt", "trace"))
TRANSLATIONS = ROOT / "data" / "translations.jsonl"
LSTM = {"model.kind": "lstm"}


def task(kind, data, **more):
    chosen = {"objective.kind" if kind == "deobfuscate" else "task.kind": kind}
    return {"objective.queue": None, "objective.momentum": None, **chosen, "data.train": data, **more}


CLONES, SEARCH, TYPING = task("clones", VARIANTS), task("search", DOCSTRINGS), task("types", TYPES)
SIAMESE = task("trace", TRACE)
NAMES = task("names", DOCSTRINGS)
SUMMARIES = {**task("summaries", DOCSTRINGS), "decoder.max_length": 48}
TRANSLATE = {**task("translate", TRANSLATIONS), "decoder.max_length": 32}
DEOBFUSCATE = {**task("deobfuscate", DOCSTRINGS), "decoder.max_length": 64}
COPYING = {"decoder.copy": True, "decoder.selective_read": True, "decoder.label_smoothing": 0.1}
TASKS = {
    "clones": CLONES,
    "search": SEARCH,
    "siamese": SIAMESE,
    "twin": {**SIAMESE, "task.architecture": "twin"},
    "cross": {**SIAMESE, "task.architecture": "cross"},
    "types": TYPING,
    "lstm types": {**TYPING, **LSTM},
    "names": NAMES,
    "lstm names": {**NAMES, **LSTM, "decoder.kind": "lstm"},
    "lstm summaries": {**SUMMARIES, **LSTM},
    "copied names": {**NAMES, **COPYING},
    "translate": TRANSLATE,
    "deobfuscate": DEOBFUSCATE,
    "one by one": {**DEOBFUSCATE, **COPYING, "objective.one_by_one": True, "decoder.max_length": 16, "decoder.beam": 2},
}


def finetune(run, settings, **options):
    return cognate("finetune" if settings.get("task.kind") else "pretrain", write_config(run, settings), **options)


def evaluate(model, data, *options):
    return json.loads(cognate("evaluate", model, "--data", data, "--json", *options).stdout)


def predict(model, data, *options):
    return [json.loads(line) for line in cognate("predict", model, data, *options).stdout.splitlines()]
