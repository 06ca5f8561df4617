"""Start-up time is the imports, so the everyday commands must not import what they do not use."""

import subprocess
import sys

import pytest

HEAVY = {
    "alembic",
    "flask",
    "matplotlib",
    "numpy.f2py.f2py2e",
    "pandas",
    "scipy.optimize",
    "scipy.stats",
}


def imported(*words):
    command = [sys.executable, "-X", "importtime", "-m", "evidence", *words]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_imports_no_numerical_or_database_library():
    modules = imported("--help")
    assert "typer" in modules
    assert not modules & {"numpy", "rich", "sqlalchemy"}


@pytest.mark.parametrize(
    "words",
    [
        ("report", "brain-image"),
        ("report", "--steps", "--json"),
        ("log", "brain-image", "--study", "new", "--stat", "t(38) = 2", "--design", "between"),
    ],
    ids=" ".join,
)
def test_everyday_commands_import_nothing_heavy(sample, words):
    modules = imported(*words)
    assert "sqlalchemy" in modules
    assert not modules & HEAVY
