"""Fixtures for all tests: an empty ledger, the sample one, and the command line."""

import json
import shlex
import shutil

import pytest
from hypothesis import Phase, settings
from typer.testing import CliRunner

from evidence import Ledger
from evidence.cli.app import app

pytest_plugins = ["tests.databases"]

# Shrinking a failure can take minutes, so the example is shown as it was found.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EVIDENCE_DB", raising=False)
    monkeypatch.setenv("EVIDENCE_USER", "tester")


@pytest.fixture
def ledger():
    """The default ledger of the test's own folder, not yet created."""
    return Ledger()


@pytest.fixture(scope="session")
def sample_file(tmp_path_factory):
    """The sample, built once by the code under test."""
    return Ledger.demo(tmp_path_factory.mktemp("sample") / "sample.db").ledger


@pytest.fixture
def sample(sample_file):
    """The default ledger of the test's own folder, as a copy of the sample."""
    shutil.copy(sample_file, "evidence.db")
    return Ledger()


class CommandLine:
    def __call__(self, line, *words, input=None):
        """The output of a command that succeeds."""
        return self._run(line, words, input, succeeds=True).stdout

    def json(self, line, *words):
        return json.loads(self(line, *words, "--json"), parse_constant=pytest.fail)

    def error(self, line, *words, input=None):
        """The message of a command that fails cleanly."""
        return self._run(line, words, input, succeeds=False).stderr

    def _run(self, line, words, input, succeeds):
        arguments = [*shlex.split(line), *map(str, words)]
        result = CliRunner().invoke(app, arguments, input=input, catch_exceptions=False)
        assert (result.exit_code == 0) == succeeds, result.output
        return result


@pytest.fixture
def run():
    return CommandLine()
