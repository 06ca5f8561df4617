"""Which samples could have been selected, by every route that a study takes into a ledger."""

from pathlib import Path

import pytest

from evidence import Ledger
from tests.store.tools import csv_of, t_test


def unselected(ledger, **scope):
    return {step.study for step in ledger.report("e", **scope).steps if step.unselected}


def log(ledger, study, t=2, effect="e", **fields):
    return ledger.log(effect, study=study, **t_test(t), **fields)


@pytest.fixture
def each_kind(lab):
    log(lab, "plain")
    log(lab, "original", role="original")
    log(lab, "said yes", unselected=True, role="original")
    log(lab, "preregistered", preregistered=True)
    log(lab, "said no", preregistered=True, unselected=False)
    lab.register("e", study="registered")
    log(lab, "registered")
    lab.register("other", study="registered for another")
    log(lab, "registered for another")
    return lab


BY_THEMSELVES = {"said yes", "preregistered", "registered"}


def test_the_rule_holds_now_and_as_of_any_entry(each_kind):
    entry = each_kind.provenance().entry
    each_kind.effect("e", unselected=True)
    assert unselected(each_kind) == BY_THEMSELVES | {"plain", "registered for another"}
    each_kind.amend("said yes", unselected="", reason="r")
    assert "said yes" not in unselected(each_kind)
    assert unselected(each_kind, as_of=entry) == BY_THEMSELVES
    assert each_kind.report("e", as_of=entry).adjusted.exposed == 4


def test_the_filter_follows_the_rule_and_leaves_no_blanks(each_kind):
    yes, no = (each_kind.report("e", where=f"unselected={word}") for word in ("yes", "no"))
    assert {step.study for step in yes.steps} == BY_THEMSELVES
    assert (yes.adjusted.exposed, no.samples, no.adjusted.exposed) == (0, 4, 4)


def test_a_shared_sample_is_exposed_if_any_result_that_counts_is(ledger):
    log(ledger, "a", sample="people", unselected=True)
    log(ledger, "b", 3, sample="people")
    assert ledger.report("e").adjusted.exposed == 1
    ledger.amend(1, primary=True, reason="r")
    assert ledger.report("e").adjusted.exposed == 0


def test_a_result_moved_to_a_study_registered_since_stays_exposed(ledger):
    log(ledger, "first")
    ledger.register("e", study="later")
    ledger.amend(1, study="later", reason="r")
    assert unselected(ledger) == set()


def test_registering_while_the_result_is_moved_away_is_too_late(ledger):
    log(ledger, "s")
    ledger.amend(1, effect="other", reason="r")
    ledger.register("e", study="s")
    log(ledger, "s")
    assert unselected(ledger) == set()


def test_registering_after_an_undone_import_is_too_late(ledger):
    ledger.undo(ledger.import_(csv_of([("e", "s", 2)])).entry, reason="r")
    for study in ("s", "new"):
        ledger.register("e", study=study)
    ledger.import_(csv_of([("e", "s", 2), ("e", "new", 1)]))
    assert unselected(ledger) == {"new"}


def test_a_merge_keeps_which_came_first_in_both_ledgers(ledger):
    other = Ledger("other.db")
    log(other, "late")
    log(other, "late, and logged twice")
    for study in ("late", "late, and logged twice", "early"):
        ledger.register("e", study=study)
    log(ledger, "late, and logged twice")
    log(other, "early")
    log(other, "marked", unselected=True)
    ledger.merge("other.db")
    other.merge(ledger.location)
    assert unselected(ledger) == unselected(other) == {"early", "marked"}


def test_undoing_an_import_takes_back_its_mark(ledger):
    log(ledger, "s")
    Path("a.csv").write_text("effect,study,stat,design,unselected\ne,s,t(38) = 2,between,yes\n")
    entry = ledger.import_("a.csv", update=True).entry
    assert unselected(ledger) == {"s"}
    ledger.undo(entry, reason="r")
    assert unselected(ledger) == set()


def test_the_commands_take_a_bare_flag_and_show_it(run):
    run("register e --study s --unselected")
    run("log e --study t --unselected --stat t(38)=2 --design between")
    assert run.json("show s")["unselected"] is run.json("show 1")["unselected"] is True
    run("amend t --unselected no --reason r")
    assert "unselected from yes to no" in run("history")
    assert run.json("list e --unselected")["results"] == []
    assert run.json("effect e --unselected")["unselected"] is True


@pytest.mark.parametrize("marked", [None, True])
@pytest.mark.parametrize("format", ["csv", "xlsx", "json"])
def test_an_export_brings_back_no_more_unselected_studies_than_it_had(each_kind, format, marked):
    moved = log(each_kind, "early", 3).id
    each_kind.register("e", study="too late")
    each_kind.amend(moved, study="too late", role="original", reason="r")
    each_kind.effect("e", unselected=marked)
    each_kind.export(output=f"all.{format}")
    (again := Ledger("again.db")).import_(f"all.{format}")
    lost = {"registered"} if format == "csv" and not marked else set()
    assert unselected(again) == unselected(each_kind) - lost
    assert again.show("preregistered").unselected is None
    each_kind.import_(f"all.{format}")
    assert "too late" not in unselected(again) | unselected(each_kind)
