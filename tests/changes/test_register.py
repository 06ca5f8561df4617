"""A registration that executes: the plan, logging by it, and deviations from it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evidence import InputError, Ledger

ANALYSIS = {"model2": "rating ~ cond", "contrast": "smile - pout", "where": "age >= 18"}
PLAN = """\
model2 = "rating ~ cond"
contrast = "smile - pout"
where = ["age >= 18"]
by = "lab"
sites = ["A", "B", "C"]
planned-n = 200
smallest_d = 0.3
role = "replication"
due = 2020-06-01
stop_for = 20
"""


@pytest.fixture
def data():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame({"lab": np.repeat(list("ABCD"), 60), "cond": ["smile", "pout"] * 120})
    frame["age"] = rng.integers(16, 40, 240)
    frame["rating"] = (rng.normal(size=240) + 0.4 * (frame.cond == "smile")).round(2)
    return frame


@pytest.fixture
def study(ledger):
    ledger.register("smile", study="Exp 1", planned_n=200, **ANALYSIS)
    return ledger


@pytest.fixture
def project(ledger):
    Path("plan.toml").write_text(PLAN)
    ledger.register("smile", study="RRR", plan="plan.toml")
    return ledger


def hedges_g(rows):
    a, b = (rows.rating[rows.cond == level] for level in ("smile", "pout"))
    d = stats.ttest_ind(a, b).statistic * np.sqrt(1 / len(a) + 1 / len(b))
    return pytest.approx(d * (1 - 3 / (4 * (len(rows) - 2) - 1)), rel=1e-4)


def told(ledger, **scope):
    """The deviations, without the numbers of their results."""
    report = ledger.report("smile", **scope)
    return [each.sentence for each in report.deviations], report.pooled.estimate


def test_logging_needs_only_the_data(study, data):
    logged = study.log("smile", study="Exp 1", data=data)
    assert logged.g == hedges_g(data[data.age >= 18])
    assert logged.after.deviations == ()
    again = study.log("smile", study="exp 1", data=data, where="AGE>=18")
    assert not again.added
    with pytest.raises(InputError, match="Give its `data`"):
        study.log("smile", study="Exp 1")


def test_another_analysis_needs_a_reason_and_stays_out_of_the_pool(study, data):
    study.log("smile", study="Exp 1", data=data)
    with pytest.raises(InputError, match=r'where "age >= 25" in place of "age >= 18".*`reason`'):
        study.log("smile", study="Exp 1", data=data, where="age >= 25")
    assert study.provenance().entry == 2
    study.log("smile", study="Exp 1", data=data, where="age >= 25", reason="asked", primary=True)
    report = study.report("smile")
    [deviation] = report.deviations
    assert (deviation.kind, deviation.reason, deviation.counted) == ("analysis", "asked", False)
    assert deviation.found.estimate == hedges_g(data[data.age >= 25])
    assert [report.pooled.estimate, deviation.registered.estimate] == [
        hedges_g(data[data.age >= 18])
    ] * 2
    assert [each.code for each in report.left_out] == ["deviation"]
    assert study.meta("smile", method="common").pooled.estimate == hedges_g(data[data.age >= 18])
    assert study.report("smile", as_of=2).deviations == ()


def test_a_deviation_counts_openly_and_only_until_the_registered_result_comes(study, data):
    logged = study.log("smile", study="Exp 1", data=data, where="", reason="no ages")
    assert logged.after.pooled.estimate == hedges_g(data)
    assert "not the registered one" in logged.after.remarks[0]
    assert "counts in the evidence" in logged.remarks[-1]
    after = study.log("smile", study="Exp 1", data=data).after
    assert after.pooled.estimate == hedges_g(data[data.age >= 18])
    revised = study.retract(2, reason="prefer the other")
    assert "counts in the evidence. The registered analysis gave" in revised.remarks[-1]


def test_numbers_that_bypass_the_plan_are_a_deviation_however_they_come(study):
    with pytest.raises(InputError, match="numbers entered directly"):
        study.log("smile", study="Exp 1", stat="t(38) = 2.5", design="between")
    row = {"study": "Exp 1", "stat": "t(38) = 2.5", "design": "between"}
    study.import_(pd.DataFrame([row]), effect="smile")
    [deviation] = study.report("smile").deviations
    assert deviation.counted
    assert "No reason was given" in deviation.sentence


@pytest.mark.parametrize(
    "change",
    [{"where": "age >= 25"}, {"reverse": True}, {"stat": "t(38) = 3", "design": "between"}],
)
def test_amending_the_analysis_is_a_deviation(study, data, change):
    study.log("smile", study="Exp 1", data=data)
    study.amend(
        1, reason="second thoughts", **change, **({"data": data} if "where" in change else {})
    )
    study.amend(1, reason="a note", notes="unrelated")
    [deviation] = study.report("smile").deviations
    assert (deviation.reason, deviation.counted) == ("second thoughts", True)
    assert deviation.registered.estimate == hedges_g(data[data.age >= 18])


def test_corrected_data_is_no_deviation(study, data):
    study.log("smile", study="Exp 1", data=data[:200])
    study.amend(1, data=data, reason="the rest of the file")
    report = study.report("smile")
    assert (report.deviations, report.pooled.estimate) == ((), hedges_g(data[data.age >= 18]))


def test_a_plan_changes_freely_before_results_and_as_a_deviation_after(study, data):
    study.register("smile", study="Exp 1", where="age >= 20")
    study.log("smile", study="Exp 1", data=data)
    assert study.report("smile").deviations == ()
    with pytest.raises(InputError, match=r"too late.*`reason`"):
        study.register("smile", study="Exp 1", where="age >= 25")
    changed = study.register("smile", study="Exp 1", where="age >= 25", reason="ethics board")
    assert changed.protocol.changes[0].changed == {"where": ("age >= 20", "age >= 25")}
    report = study.log("smile", study="Exp 1", data=data).after
    assert [(d.kind, d.reason) for d in report.deviations] == [
        ("plan", "ethics board"),
        ("analysis", "ethics board"),
    ]
    assert report.pooled.estimate == hedges_g(data[data.age >= 20])


def test_a_project_is_registered_once(project, data):
    assert project.effect("smile").smallest_d == 0.3
    project.log("smile", study="RRR", data=data[:120])
    [entry] = project.drawer().studies
    assert (entry.status, entry.overdue) == ("running", True)
    assert (entry.achieved_n, entry.achieved_sites) == ((data[:120].age >= 18).sum(), 2)
    project.log("smile", study="RRR", data=data[120:180].drop(columns="lab"), site="C")
    report = project.report("smile")
    assert [(s.role, s.unselected) for s in report.steps] == [("replication", True)] * 3
    assert report.deviations == ()
    [entry] = project.drawer().studies
    assert (entry.status, entry.overdue, entry.planned_sites) == ("completed", False, 3)
    project.log("smile", study="RRR", data=data[180:], reason="a late volunteer")
    [deviation] = project.report("smile").deviations
    assert (deviation.kind, deviation.sites, deviation.reason) == (
        "site",
        ("D",),
        "a late volunteer",
    )


def test_dividing_a_project_another_way_does_not_count_it_twice(project, data):
    data = data[:180].assign(half=["x", "x", "y", "y"] * 45)
    before = project.log("smile", study="RRR", data=data).after
    after = project.log("smile", study="RRR", data=data, by="half", reason="curious").after
    assert (after.samples, after.participants) == (3, before.participants)
    assert [d.counted for d in after.deviations] == [False]
    assert project.drawer().studies[0].achieved_n == before.participants


def test_sites_cannot_be_registered_after_the_event(ledger, data):
    ledger.log("smile", study="RRR", data=data, by="lab", **ANALYSIS)
    with pytest.raises(InputError, match="too late"):
        ledger.register("smile", study="RRR", by="lab", reason="forgot", **ANALYSIS)


def test_renaming_a_site_hides_nothing(project, data):
    project.log("smile", study="RRR", data=data[:60], where="age > 30", reason="why not")
    project.amend("RRR: A", rename="Amsterdam", reason="its name")
    assert len(project.report("smile").deviations) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('modle2 = "y ~ x"', 'no use for "modle2". Did you mean "model2"'),
        ("model2 = y ~ x", "not valid TOML.*line 1"),
        ("[stop]\nfor = 10", r"remove the line \[stop\]"),
        ('model2 = "y x"', "`model2`.*is not a model"),
        ('model1 = "z ~ 1"\nmodel2 = "y ~ x"', "same response"),
        ('contrast = "a - b"', "`contrast` needs `model2`"),
        ("stop_for = 10", "smallest_d"),
        ("stop_for = 0.1\nsmallest_d = 0.2", "`stop_for` must be above 1"),
        ("planned_n = 100\nmax_n = 50", "`max_n` is 50"),
        ('planned_n = "many"', "`planned_n` must be a number"),
        ('sites = ["A", "a"]', "each site once"),
        ("smallest_d = [0.2]", '"smallest_d" takes one value'),
        ('due = "01/02/2027"', "`due` must be clear"),
        ('model2 = "y ~ x"\ndirection = "positive"', "would fix the sign"),
        ("", "is empty"),
    ],
)
def test_a_slip_in_a_plan_is_named_and_nothing_is_made(ledger, text, message):
    Path("plan.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        ledger.register("smile", study="RRR", plan="plan.toml")
    assert not Path("evidence.db").exists()


def test_an_unknown_column_is_named(ledger, data):
    wrong = ANALYSIS | {"where": "agee >= 18"}
    with pytest.raises(InputError, match=r'pilot.*"agee"'):
        ledger.register("smile", study="Exp 1", pilot=data, **wrong)
    ledger.register("smile", study="Exp 1", **wrong)
    with pytest.raises(InputError, match=r'(?s)"agee".*The registered plan has'):
        ledger.log("smile", study="Exp 1", data=data)
    assert ledger.provenance().entry == 1


@pytest.fixture
def eventful(project, data):
    project.log("smile", study="RRR", data=data)
    project.log("smile", study="RRR", data=data[:120], where="age >= 25", reason="asked")
    project.amend(3, reverse=True, reason="keys swapped")
    project.register("smile", study="RRR", stop_for=10, reason="impatient")
    assert len(told(project)[0]) == 4
    return project


@pytest.mark.parametrize("name", ["all.xlsx", "all.json"])
def test_plans_and_deviations_survive_an_export_and_its_undoing(eventful, name):
    eventful.export(output=name)
    other = Ledger("other.db")
    other.import_(name)
    assert told(other) == told(eventful)
    assert all(step.unselected for step in other.report("smile").steps)
    ours, theirs = (each.registration("smile") for each in (eventful, other))
    assert (theirs.settings, theirs.copied) == (ours.settings, True)
    other.export(output=f"again-{name}")
    Ledger("third.db").import_(f"again-{name}")
    assert told(Ledger("third.db")) == told(eventful)
    other.undo(1, reason="the wrong ledger")
    assert other.drawer().studies == ()
    assert told(other, as_of=1) == told(eventful)


def test_a_spoilt_protocol_in_an_export_is_refused(eventful):
    eventful.export(output="all.json")
    Path("all.json").write_text(Path("all.json").read_text().replace("stop_for", "stop"))
    with pytest.raises(InputError, match="not as it was exported"):
        Ledger("other.db").import_("all.json")


def test_plans_and_deviations_survive_a_merge(eventful):
    other = Ledger("other.db")
    other.log("typeface", study="Exp 9", stat="t(38) = 1.04", design="between")
    other.merge("evidence.db")
    assert told(other) == told(eventful)


def test_a_plan_changed_in_a_copy_after_results_came_elsewhere_is_a_deviation(study, data):
    shutil.copy("evidence.db", "copy.db")
    study.log("smile", study="Exp 1", data=data)
    Ledger("copy.db").register("smile", study="Exp 1", where="age >= 25")
    study.merge("copy.db")
    assert [each.kind for each in study.report("smile").deviations] == ["plan"]


def test_since_lists_what_was_registered_abandoned_and_is_overdue(project):
    project.register("smile", study="Exp 2", planned_n=80, due="2999")
    project.register("smile", study="Exp 3")
    project.abandon("smile", study="Exp 2", reason="no money")
    changes = [(c.change, c.study, c.reason) for c in project.since(2).registrations]
    assert changes == [
        ("overdue", "RRR", None),
        ("abandoned", "Exp 2", "no money"),
        ("registered", "Exp 3", None),
    ]
    assert ("registered", "Exp 2") in [(c.change, c.study) for c in project.since(1).registrations]


def test_the_document_and_the_report_through_the_command_line(eventful, run):
    first = eventful.history(entry=1).entries[0].hash
    assert first in run("registration smile --as-of 1")
    run(f"check --hash {first}")
    run("registration smile --as-of 1 --output plan.md")
    assert all(part in Path("plan.md").read_text() for part in (first, "at most 5%", "A, B, C"))
    assert "impatient" in run("registration smile")
    assert "keys swapped" in " ".join(run("report smile").split())
    run("report smile --output report.md")
    assert Path("report.md").read_text().count("keys swapped") == 2  # and in the manuscript
    assert len(json.loads(run("report smile --json"))["deviations"]) == 4
    assert "4 of 3" in run("drawer")


def test_the_whole_registered_result_is_shown_when_a_deviation_counts(project, data):
    data = data.query("lab != 'D'")
    project.log("smile", study="RRR", data=data)
    registered = project.report("smile").pooled
    project.amend(1, data=data.query("lab == 'A'"), where="age >= 25", reason="a local rule")
    report = project.report("smile")
    [deviation] = report.deviations
    assert report.pooled.estimate != pytest.approx(registered.estimate)
    assert deviation.registered_in_all.estimate == pytest.approx(registered.estimate)
    assert deviation.registered_in_all.n == (data["age"] >= 18).sum()
    assert deviation.registered_in_all.phrase in deviation.sentence


def test_an_extra_site_has_the_reason_of_the_entry_that_brought_it(ledger, data):
    ledger.register("smile", study="RRR", by="lab", sites=3, **ANALYSIS)
    ledger.log("smile", study="RRR", data=data.query("lab != 'D'"), reason="the first wave")
    ledger.log("smile", study="RRR", data=data.query("lab == 'D'"), reason="D asked to join")
    ledger.log("smile", study="RRR", data=data.drop(index=range(0, 240, 7)), reason="test runs")
    [deviation] = ledger.report("smile").deviations
    assert (deviation.what, deviation.reason) == ("4 sites in place of 3", "D asked to join")
