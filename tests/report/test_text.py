"""Numbers and tables on a terminal."""

import math

import pytest
from rich.cells import cell_len

from evidence.records.notation import favouring, interval, odds
from evidence.report.blocks import Paragraph
from evidence.report.text import render

LONG = "A very long name of a study that goes on and on, and then some more " * 3


@pytest.mark.parametrize(
    ("log10", "written"),
    [
        (math.log10(14.7276), "14.7:1"),
        (math.log10(0.542254), "1:1.84"),
        (math.log10(1234.4), "1,234:1"),
        (42 + math.log10(3.14), "3.1e42:1"),
        (-1100 - math.log10(9.99), "1:1.0e1101"),
    ],
)
def test_ratios(log10, written):
    assert odds(log10 * math.log(10)) == written


def test_a_ratio_in_a_sentence_says_what_it_favours():
    assert favouring(-math.log(10.1)) == "10.1 : 1 for no effect"


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ((0.026, -0.107, 0.159), "0.03 [-0.11, 0.16]"),
        ((0.0998, -0.0042, 0.2038), "0.100 [-0.004, 0.204]"),
        ((0.00031, 0.00011, 0.00051), "0.0003 [0.0001, 0.0005]"),
    ],
)
def test_an_interval_shows_which_side_of_zero_it_is_on(values, written):
    assert interval(*values) == written


def test_control_characters_do_not_reach_the_terminal():
    assert render([Paragraph("a\x1b[2Jb\x9bc")]) == "a [2Jb c"


@pytest.mark.parametrize("name", [LONG, "x" * 300, "心理学の再現研究" * 12])
def test_everything_fits_80_columns(sample, run, name):
    huge = {"n1": 600_000, "mean1": 9, "sd1": 1, "n2": 600_000, "mean2": 0, "sd2": 1}
    sample.log(name, study=name, date="2020-01-31", role="original", **huge)
    sample.log(name, study=f"2 {name}", outcome=name, **huge | {"mean1": -3})
    sample.log(name, study=f"3 {name}", lr="1e1100")
    for words in (
        ["report", "--steps"],
        ["list"],
        *([c, name] for c in ("combine", "replicate", "show")),
    ):
        assert max(map(cell_len, run("", *words).splitlines())) <= 80, words
