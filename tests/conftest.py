import os

import pytest
import torch

from harness import checkpoints, pretrain

# Before any test imports transformers, which must then use no network.
os.environ.update(HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false")


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A finished run, which no test may change."""
    run = tmp_path_factory.mktemp("trained") / "run"
    pretrain(run)
    return run


@pytest.fixture(scope="session")
def quick(trained):
    """Settings that spare a run the training of its tokenizer."""
    return {"data.tokenizer": checkpoints(trained)[-1] / "tokenizer.model"}


@pytest.fixture(params=["cpu", "cuda"])
def device(request, quick):
    """Settings for each device in turn."""
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return {**quick, "run.device": request.param}
