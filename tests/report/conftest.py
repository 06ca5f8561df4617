import pytest

from tests.report.awkward import build


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """For reading only."""
    return build(tmp_path_factory.mktemp("awkward") / "awkward.db", (1, 2, 65, 300, 450))
