"""Takes the near-copies of training rows out of held-out ones."""

import re
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer  # type: ignore[import-untyped]

Row = dict[str, Any]

LEAST_SHARED = 0.7
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


def words_of(row: Row) -> list[str]:
    code = row.get("code") or " ".join(row["code_tokens"])
    return [word.lower() for word in WORD.findall(code)]


def without_near_copies(rows: list[Row], known: list[Row]) -> list[Row]:
    """A near-copy shares LEAST_SHARED of the distinct subtokens that it and a known row have (Jaccard's index)."""
    sets = CountVectorizer(analyzer=words_of, binary=True, dtype=np.float32).fit_transform(known + rows)
    sizes = np.asarray(sets.sum(1)).ravel()
    theirs = sets[: len(known)].T.tocsr()
    nearest = []
    for first in range(len(known), len(sizes), 256):
        shared = (sets[first : first + 256] @ theirs).toarray()
        either = sizes[first : first + 256, None] + sizes[: len(known)] - shared
        nearest += (shared / np.maximum(either, 1)).max(1).tolist()
    return [row for row, share in zip(rows, nearest, strict=True) if share < LEAST_SHARED]
