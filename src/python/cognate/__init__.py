"""Trains, scores and exports encoders of source code, and uses them to embed, to search and to find clones."""

from cognate._build import VERSION
from cognate._encoder import Encoder, augment
from cognate._errors import CognateError, ConfigError, InputError, RunError, StopRun
from cognate._jobs import clones, evaluate, export, search
from cognate._results import CloneGroup, Clones, Match, Run
from cognate._training import finetune, pretrain, resume

__all__ = [
    "CloneGroup",
    "Clones",
    "CognateError",
    "ConfigError",
    "Encoder",
    "InputError",
    "Match",
    "Run",
    "RunError",
    "StopRun",
    "augment",
    "clones",
    "evaluate",
    "export",
    "finetune",
    "pretrain",
    "resume",
    "search",
]
__version__ = VERSION
