"""The report of a replication that ran at several sites."""

from pathlib import Path

import numpy as np
import pytest

from evidence.report.figures.forests import forest_chart
from tests.multi_lab import ANALYSIS, ORIGINAL, analysable, simulated


@pytest.fixture
def project(ledger):
    ledger.log("smile", study="First", role="original", **ORIGINAL)
    skip = {"skip_site": "Oslo", "reason": "no consent"}
    ledger.log("smile", study="RRR", data=simulated(), by="lab", **ANALYSIS, **skip)
    return ledger


@pytest.mark.parametrize("raw", [False, True])
def test_the_diamond_is_the_replications_alone(project, raw):
    report = project.report("smile", raw=raw)
    original, replications = forest_chart(report).sections
    assert [row.name for row in original.rows] == ["First"]
    *sites, diamond, _ = replications.rows
    alone = project.meta("smile", where="study!=First", raw=raw).pooled
    assert diamond.interval == pytest.approx((alone.estimate, *alone.ci))
    assert (report.raw or report).replications.ci == pytest.approx(alone.ci)
    assert sum(float(row.cells[2][:-1]) for row in sites) == pytest.approx(100, abs=0.2)


def test_raw_units_are_differences_of_means_and_leave_the_reading(project):
    means = analysable(simulated()).groupby(["lab", "pose"])["rating"].mean().unstack()
    report = project.report("smile", raw=True)
    drawn = [row.interval[0] for s in forest_chart(report).sections for row in s.rows][:4]
    assert drawn == pytest.approx([0.8, *np.array(means["smile"] - means["pout"])[:3]])
    assert report.sentence == project.report("smile").sentence


def test_the_terminal_and_a_document_give_the_exclusions_and_the_verdict(run, project):
    data = simulated().query("lab != 'Oslo'")
    run("report smile --raw --output report.md")
    document = Path("report.md").read_text(encoding="utf-8").replace("\\", "")
    assert "--raw" in document
    for text in (run("report smile"), document):
        [total] = [line.replace("|", " ").split() for line in text.splitlines() if "Total " in line]
        assert (int(total[1]), int(total[-1])) == (len(data), len(analysable(data)))
        assert "no consent" in text
        assert project.replicate("smile").sentence[:30] in text


def test_only_results_that_count_are_in_the_table(project):
    project.retract("RRR: Cork", reason="fraud")
    studies = project.report("smile").exclusions.studies
    assert [each.study for each in studies] == ["RRR: Bergen", "RRR: Ghent"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("report --raw", "name one"),
        ("report smile --raw --since 1", "not both"),
        ("plot smile --raw --figure trail", "for the forest"),
        ("plot other --raw", "raw units"),
    ],
)
def test_raw_units_are_refused_where_there_are_none(run, project, command, expected):
    project.log("other", study="A", estimate=0.3, se=0.1, metric="g")
    assert expected in run.error(command)


@pytest.mark.parametrize(("estimate", "opposite"), [(-0.04, False), (-0.4, True)])
def test_the_verdict_claims_the_opposite_sign_only_if_the_interval_shows_it(
    ledger, estimate, opposite
):
    ledger.log("e", study="First", role="original", estimate=0.9, se=0.1, metric="g")
    ledger.log("e", study="Second", estimate=estimate, se=0.06, metric="g")
    verdict = ledger.replicate("e")
    assert (verdict.outcome, "opposite sign" in verdict.sentence) == ("failed", opposite)


def test_a_sites_several_outcomes_are_named_and_not_added_up(run, ledger):
    for outcome, seed in (("first", 1), ("second", 2)):
        ledger.log("smile", data=simulated(seed), by="lab", outcome=outcome, **ANALYSIS)
    table = run("report smile").partition("Exclusions")[2]
    assert "Cork, second" in table
    assert "Total" not in table


def test_the_report_is_the_same_on_either_database(lab, project):
    lab.log("smile", study="First", role="original", **ORIGINAL)
    skip = {"skip_site": "Oslo", "reason": "no consent"}
    lab.log("smile", study="RRR", data=simulated(), by="lab", **ANALYSIS, **skip)
    ours, theirs = lab.report("smile"), project.report("smile")
    assert (ours.exclusions, ours.verdict) == (theirs.exclusions, theirs.verdict)
