"""The program as a process: output that cannot be written, and the ways of Windows."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from evidence import cli
from tests.store.tools import limit_files


def evidence(*words, env=None, **options):
    command = [sys.executable, "-m", "evidence", *words]
    environment = {**os.environ, **(env or {})}
    return subprocess.run(command, stderr=subprocess.PIPE, env=environment, check=False, **options)


@pytest.mark.parametrize(
    ("command", "unbuffered"),
    [("export", "1"), ("export", ""), ("list --json", "1"), ("report", ""), ("--help", "1")],
)
def test_output_that_does_not_fit_is_an_error(sample, command, unbuffered):
    with Path("out").open("wb") as file:
        done = evidence(
            *command.split(),
            env={"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=file,
            preexec_fn=lambda: limit_files(200),
        )
    [said] = done.stderr.decode().splitlines()
    assert (done.returncode, said[:46]) == (1, "Error: Cannot write the output: File too large")


def test_so_is_output_that_is_closed(sample):
    done = evidence("export", preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr[:30]) == (1, b"Error: Cannot write the output")


def test_a_reader_who_leaves_early_gets_no_message(sample):
    theirs, ours = os.pipe()
    os.close(theirs)
    done = evidence("export", stdout=ours)
    os.close(ours)
    assert (done.returncode, done.stderr) == (1, b"")


def test_redirected_text_keeps_its_letters_under_a_windows_code_page(sample):
    windows = {"env": {"PYTHONIOENCODING": "cp1252"}, "stdout": subprocess.PIPE}
    assert "τ" in evidence("meta", "brain-image", **windows).stdout.decode()
    assert "√τ" in evidence("report", "√τ", **windows).stderr.decode()


def test_words_are_not_expanded_on_windows(ledger, monkeypatch):
    import ntpath

    class Windows:
        name, path = "nt", ntpath

        def __getattr__(self, name):
            return getattr(os, name)

    for name, module in list(sys.modules.items()):
        if name in ("typer.core", "typer._click.utils", "click.core", "click.utils"):
            monkeypatch.setattr(module, "os", Windows())
    monkeypatch.setenv("USERPROFILE", r"C:\Users\ann")
    monkeypatch.setenv("USERNAME", "ann")
    monkeypatch.setattr(cli.gc, "disable", lambda: None)
    monkeypatch.setattr(cli.gc, "freeze", lambda: None)
    monkeypatch.setattr(cli.streams, "prepare", lambda: None)
    ledger.log("e", study="s", lr=2)
    monkeypatch.setattr(sys, "argv", ["evidence", "retract", "1", "--reason", "~20 excluded"])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert ledger.history().entries[-1].reason == "~20 excluded"
