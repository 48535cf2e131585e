"""What the jobs give."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypedDict


@dataclass(frozen=True)
class Run:
    """A training run that has ended. It stands for its folder wherever a path is taken."""

    path: Path
    end: Literal["finished", "stopped_early", "cancelled"]
    steps: int
    tokens: int
    seconds: float
    first_scores: dict[str, float]
    """On held-out data, before the first step. It is empty if nothing was held out, as are the other scores."""
    last_scores: dict[str, float]
    best_scores: dict[str, float]
    best_step: int
    best: Path | None
    """The best checkpoint of a fine-tuning run that was validated."""

    @property
    def metrics(self) -> list[dict[str, Any]]:
        """The lines of the run's `metrics.jsonl`, from its first step on: one for every `log.every` steps."""
        return [json.loads(line) for line in (self.path / "metrics.jsonl").read_bytes().splitlines()]

    def __fspath__(self) -> str:
        return str(self.path)


class _Named(TypedDict, total=False):
    qualified_name: str  # if it differs from the name


class Location(_Named):
    """Where a function is."""

    file: str
    line: int
    last_line: int
    name: str


class Match(Location):
    """A result of `search`. Its score is a cosine."""

    score: float


class _New(TypedDict, total=False):
    new: bool  # only with a baseline


class Member(Location, _New):
    """A function of a group."""


class _Overlapping(TypedDict, total=False):
    overlap: float  # if one was required


class Link(_Overlapping):
    """Two members that are alike, by their places in the group."""

    functions: list[int]
    score: float


class CloneGroup(TypedDict):
    """Functions that are copies or near-copies. The links join them all, and the score is that of the weakest."""

    score: float
    functions: list[Member]
    links: list[Link]


class Clones(list[CloneGroup]):
    """The groups that `clones` found, best first. With a baseline, only the new ones."""

    threshold: float
    """The least cosine of a pair."""
    overlap: float
    """The least share of their tokens that a pair has in common."""
    meaning: str
    """Where those two come from, in words."""
    known: int
    """How many groups the baseline left out."""
