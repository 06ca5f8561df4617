"""Where the tests' data are."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample_db"
REFERENCE = ROOT / "tests" / "reference"


def real(name):
    """A published data file that the project may not contain; the test skips without it."""
    path = ROOT.parent / "shared" / "real" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside this checkout")
    return path
