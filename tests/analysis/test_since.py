import math
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest


def changed(changes):
    return [(result.change, result.study) for result in changes.results]


@pytest.fixture
def lab(ledger):
    """At entry 3, x has a product of 2 and y of 10."""
    ledger.log("x", study="A", lr=4)
    ledger.log("x", study="B", lr=0.5)
    ledger.log("y", study="A", lr=10)
    return ledger


def test_it_names_the_studies_that_came_in_and_the_readings_that_changed(lab, run):
    lab.log("x", study="C", lr=6)
    lab.log("new", study="C", lr=2)
    changes = lab.since(3)
    x, new = changes.effects
    assert (x.reading_before, x.reading, x.reading_changed) == ("inconclusive", "effect", True)
    assert (x.log_lr_before, x.log_lr) == pytest.approx((math.log(2), math.log(12)))
    assert (new.reading_before, new.reading_changed, changes.unchanged) == (None, False, 1)
    assert "2 results added from 1 study and 1 new effect. 1 reading changed." in run(
        "report --since 3"
    )
    assert run.json("report x --since 3")["results"][0]["study"] == "C"
    run("report --since 3 --output meeting.html")
    assert Path("meeting.html").read_text("utf-8").count("<img") == 1


def test_a_day_counts_from_its_start_and_by_when_results_were_entered(lab, run):
    lab.log("x", study="Old", date="1990", lr=2)
    assert len(lab.since(date.today()).results) == 4
    tomorrow = date.today() + timedelta(days=1)
    assert "No result came in, and no reading changed." in run(f"report --since {tomorrow}")


def test_amendments_retractions_and_undone_imports_are_changes(lab):
    lab.import_(pd.DataFrame({"effect": ["y"], "study": ["D"], "lr": [3]}))
    lab.retract("B", reason="a test")
    lab.amend(1, lr=5, reason="a test")
    lab.undo(4, reason="a test")
    assert changed(lab.since(4)) == [("amended", "A"), ("retracted", "B"), ("removed", "D")]
    lab.restore("B", reason="a test")
    assert changed(lab.since(7)) == [("restored", "B")]
    assert changed(lab.since(4, as_of=5)) == [("retracted", "B")]


def test_a_renamed_effect_is_the_same_effect(lab):
    lab.effect("x", rename="z", reason="a test")
    assert not lab.since(3).effects
    lab.log("z", study="C", lr=6)
    [effect] = lab.since(3, "z").effects
    assert (effect.effect, effect.samples_before, effect.samples) == ("z", 2, 3)
    assert lab.since(0, "z").effects[0].reading_before is None


def test_a_filter_may_name_a_moderator_that_is_new(lab):
    lab.log("x", study="C", lr=6, moderators={"site": "online"})
    lab.log("x", study="D", lr=6, moderators={"site": "campus"})
    assert changed(lab.since(3, "x", where="site=online")) == [("added", "C")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--since monday", "is not an entry number, a day"),
        ("--since 2026", "Write a date in full"),
        ("--since 3 --as-of 2", "--since must not be later than --as-of"),
        ("--since 1 --steps", "not both"),
    ],
)
def test_it_refuses_clearly(lab, run, line, message):
    assert message in run.error(f"report {line}")
