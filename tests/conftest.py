import pytest

from harness import pretrain


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A finished run, which no test may change."""
    run = tmp_path_factory.mktemp("trained") / "run"
    pretrain(run)
    return run
