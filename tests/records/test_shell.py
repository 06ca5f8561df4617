"""A printed command gives the same words back in each shell that is here to run it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evidence.records.shell import command_line

EVERYDAY = [
    *("report", "--as-of", "12", "--", "-odd.name", "Exp 1", "O'Brien (2020)", "O’Brien", "a,b"),
    *("date>=2015", "lab!=Leiden", "mean1=M (treated)", "a&b|c;d^e", "#3", "@home", "50%", "{a}"),
    *("Zoë", r"C:\My data\rows.csv", ""),
]
AWKWARD = ["$HOME", "$(exit)", "a`b", 'say "no"', "“it’s”", "it's $5", "wow!", r"\\lab\data$\a.csv"]


def through(shell, line):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    Path("words.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    start = f"{'& ' * (shell == 'pwsh')}'{sys.executable}' words.py"
    Path("line.ps1").write_text(f"{start} {line}\n", encoding="utf-8")
    return json.loads(subprocess.run([shell, "line.ps1"], capture_output=True, check=True).stdout)


@pytest.mark.parametrize("shell", ["sh", "bash", "pwsh"])
def test_a_shell_reads_the_words_back(shell):
    words = [*EVERYDAY, *AWKWARD, "a b\\", "*", "~"][: -2 if shell == "pwsh" else None]
    assert through(shell, command_line(words, windows=shell == "pwsh")) == words


def test_everyday_words_are_written_alike_everywhere():
    assert command_line(EVERYDAY, windows=True) == command_line(EVERYDAY, windows=False)


def test_cmd_is_given_double_quotes_around_all_that_it_would_act_on():
    words = ["evidence", "Exp 1", "date>=2015", "O'Brien", "a&b", r"\\lab\data$\a.csv"]
    expected = r'''evidence "Exp 1" "date>=2015" "O'Brien" "a&b" "\\lab\data$\a.csv"'''
    assert command_line(words, windows=True) == expected
