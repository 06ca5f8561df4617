"""`check` finds each kind of problem, at its place, and nothing in a sound ledger."""

import pytest

from evidence import Ledger
from evidence.forms import derive
from tests.store.tools import LEDGERS, MEANS, sql, t_test, tamper


@pytest.fixture
def full(db, lab):
    Ledger(LEDGERS / "0001.db").copy(db)
    return lab


def places(ledger, level="error", **options):
    return [each.place for each in ledger.check(**options).problems if each.level == level]


def test_the_sample_is_sound(sample, run):
    assert "no problems" in run("check")
    assert run.json("check")["results"] == len(sample.list().results)


@pytest.mark.parametrize(
    ("table", "statement", "expected"),
    [
        ("entries", "UPDATE entries SET author = 'x' WHERE id = 3", ["entry 3"]),
        ("entries", "UPDATE entries SET reason = NULL WHERE id = 12", ["entry 12"]),
        ("entries", "UPDATE entries SET hash = 'x' WHERE id = 3", ["entry 3", "entry 4"]),
        ("results", "UPDATE results SET g = g * 2 WHERE entry = 1", ["entry 1"]),
        ("results", "UPDATE results SET g = g * 2 WHERE id = 2", ["entry 2", "result 2"]),
        (
            "results",
            "UPDATE results SET input = '[' WHERE id = 2",
            ["entry 2", "result 2", "results"],
        ),
        ("results", "DELETE FROM results WHERE id = 2", ["entry 2"]),
        ("studies", "UPDATE studies SET state = 'active' WHERE entry = 15", ["entry 15"]),
        ("studies", "DELETE FROM studies WHERE name = 'Trial'", ["entry 6", "result 6"]),
        ("conditions", "UPDATE conditions SET mean = 3 WHERE position = 1", ["entry 4"]),
    ],
)
def test_a_change_from_outside_is_found(db, full, table, statement, expected):
    tamper(db, table, statement)
    assert places(full) == expected


def test_text_in_a_number_is_found(sample):
    tamper("evidence.db", "results", "UPDATE results SET g = 'big', notes = x'ff' WHERE id = 2")
    assert places(sample) == ["entry 1", "result 2"]


def test_a_deleted_entry_is_found(sample, run):
    tamper("evidence.db", "entries", "DELETE FROM entries WHERE id = 2")
    assert places(sample) == ["database"] * 4 + ["entry 2"]
    assert run.error("check") == ""
    assert not sample.check().ok


def test_a_hash_from_a_report_shows_that_the_end_was_cut_off(ledger):
    ledger.log("e", study="a", lr=2)
    ledger.backup("earlier.db")
    digest = ledger.log("e", study="b", lr=3).after.provenance.hash[:8]
    ledger.log("e", study="c", lr=4)
    assert places(ledger, hash=digest) == places(Ledger("earlier.db")) == []
    assert places(Ledger("earlier.db"), hash=digest) == ["history"]


def test_a_lost_trigger_is_found(db, full):
    sql(db, "DROP TRIGGER no_delete_results" + " ON results" * db.startswith("postgres"))
    [problem] = (each for each in full.check().problems if each.level == "error")
    assert "no_delete_results" in problem.message


@pytest.mark.parametrize(("error", "expected"), [(1e-10, []), (1e-3, ["result 1"])])
def test_numbers_from_a_version_that_computed_otherwise(ledger, monkeypatch, error, expected):
    right = derive.bayes.jzs_log_bf
    with monkeypatch.context() as patch:
        patch.setattr(derive.bayes, "jzs_log_bf", lambda *given: right(*given) + error)
        ledger.log("e", study="s", **MEANS)
    assert places(ledger) == expected
    entry = ledger.amend(1, recompute=True, reason="r").entry
    assert ([each.event for each in entry.changes] if entry else []) == ["recomputed"] * len(
        expected
    )
    assert places(ledger) == []


def test_the_same_numbers_under_two_names_are_a_warning(ledger, run):
    ledger.log("e", study="Study A", **MEANS)
    ledger.log("f", study="Study A, again", reverse=True, **MEANS)
    ledger.log("e", study="a", **t_test(2))
    ledger.log("e", study="b", stat="t(38)=2", design="between")
    ledger.log("f", study="c", **t_test(2))  # a lone t recurs by chance
    assert (places(ledger, "warning"), places(ledger)) == (["result 2", "result 4"], [])
    assert "Study A" in run("check")
    ledger.retract(2, reason="r")
    ledger.amend(4, sample="a", reason="r")
    assert ledger.check().problems == ()
