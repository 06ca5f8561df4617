"""Logging: names, repeats, and what a refusal leaves behind."""

import math
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evidence import InputError, Ledger, LedgerError, NotFoundError

T = {"stat": "t(38) = 2.5", "design": "between"}


def test_log_says_that_it_created_the_ledger_and_how_the_evidence_moved(run):
    assert "Created the ledger evidence.db" in run("log e --study a --lr 10")
    second = run.json("log e --study b --lr 2")
    assert second["created_ledger"] is None
    assert [math.exp(second[when]["log_lr"]) for when in ("before", "after")] == pytest.approx(
        [10, 20]
    )


def test_the_numbers_are_plain_columns(ledger):
    ledger.log("e", study="a", n1=3, mean1=2, sd1=1, n2=3, mean2=3, sd2=1)
    with closing(sqlite3.connect("evidence.db")) as connection:
        query = "SELECT effect, study, n1, mean2, sse1, sse2, k1, k2, d FROM current_results"
        assert connection.execute(query).fetchall() == [
            ("e", "a", 3, 3, 5.5, 4, 2, 3, pytest.approx(-1))
        ]


@pytest.mark.parametrize(
    "again", [{}, {"study": " EXP  1"}, {"stat": "t(38)=2.5"}, {"date": 2020}, {"role": None}]
)
def test_logging_the_same_result_again_adds_nothing(ledger, again):
    fields = {"study": "Exp 1", "date": "2020-03", "role": "original", **T}
    ledger.log("e", **fields)
    before = Path("evidence.db").read_bytes()
    assert not ledger.log("E", **(fields | again)).added
    assert Path("evidence.db").read_bytes() == before


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (T | {"stat": "t(38) = 2.6"}, "evidence amend 1"),
        (T | {"sample": "cohort A"}, "evidence amend 1"),
        ({"lr": 3, "outcome": "recall", "date": 2021}, 'already has `date` "2020"'),
        ({"lr": 3, "outcome": "recall", "lab": "Leiden"}, 'already has `lab` "Alberta"'),
        ({"lr": 3, "outcome": "recall", "primary": "yes"}, "only one can be"),
        ({"lr": 3, "study": " "}, "`study` is missing"),
        ({"lr": 3, "study": "a\x1b[2Jb"}, "control characters"),
        ({"lr": 3, "date": "2020-02-30"}, "`date`"),
        ({"lr": -3}, "`lr`"),
    ],
)
def test_a_refusal_leaves_the_ledger_unchanged(ledger, fields, message):
    ledger.log("e", study="Exp 1", date=2020, lab="Alberta", primary=True, **T)
    before = Path("evidence.db").read_bytes()
    with pytest.raises(InputError, match=message):
        ledger.log("e", **({"study": "Exp 1"} | fields))
    assert Path("evidence.db").read_bytes() == before


def test_one_study_bears_on_several_effects_and_its_blanks_are_filled(ledger):
    ledger.log("one", study="Exp 1", **T)
    ledger.log("two", study="Exp 1", date=2020, **T)
    study = ledger.show("exp 1")
    assert (study.date, [result.effect for result in study.results]) == ("2020", ["one", "two"])


@pytest.mark.parametrize(
    "line", ["report", "list", "show 1", "combine e", "replicate e", "effect e", "log e --study s"]
)
def test_neither_reading_nor_a_refused_log_creates_a_ledger(run, line):
    assert run.error(line).startswith("Error: ")
    assert not list(Path().iterdir())


def test_where_the_ledger_is(run, monkeypatch):
    monkeypatch.setenv("EVIDENCE_DB", "from environment.db")
    run("init")
    run("init --db", "after?#%20.db")
    run("--db before.db init")
    assert {path.name for path in Path().iterdir()} == {
        "from environment.db",
        "after?#%20.db",
        "before.db",
    }
    with pytest.raises(LedgerError, match="folder"):
        Ledger("missing/lab.db").init()


def test_a_blank_db_is_not_the_default_ledger(run):
    assert "--db is blank" in run.error("log e --study s --lr 2 --db ''")
    assert not list(Path().iterdir())


def test_a_mistyped_name_suggests_the_nearest(sample, run):
    with pytest.raises(NotFoundError, match='Did you mean "brain-image"'):
        sample.report("brian-image")
    assert 'Did you mean "typeface"' in " ".join(run("log typefase --study s --lr 2").split())


def test_errors_name_options_on_the_command_line(run):
    assert "--design" in run.error("calc --stat 't(38) = 1'")
    assert "--sd-diff" in run.error("calc --design within --n 9 --mean1 2 --mean2 1")
    assert "--n is given more than once" in run.error("calc --r .3 --n 20 --n 30")


def test_describing_and_renaming_an_effect(ledger):
    ledger.log("e", study="a", **T)
    ledger.log("other", study="a", **T)
    ledger.effect("e", description="Bold is recalled better", positive="bold wins", smallest=4)
    ledger.effect("e", rename="typeface", smallest_d=0.2, positive="")
    found = ledger.effect("typeface")
    assert (found.description, found.positive) == ("Bold is recalled better", None)
    assert (found.smallest, found.smallest_d) == (None, 0.2)
    assert ledger.report("typeface").samples == 1
    assert ledger.effect("e", as_of=3).smallest == 4
    with pytest.raises(InputError, match="another effect"):
        ledger.effect("typeface", rename="OTHER")


def test_users_text_stays_text(run):
    name = "[red]x[/red]'); DROP TABLE results;-- {0} %s `n`"
    run("log", name, "--study", name, "--lr", 5, "--moderator", f"site={name}")
    assert name in run("report", name)
    assert run.json("show 1")["moderators"] == {"site": name}
