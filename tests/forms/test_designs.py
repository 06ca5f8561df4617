"""Everyday designs, against metafor (tests/reference/designs.R) and the forms that they imply."""

import csv
import json
import math
import re

import pytest

from evidence import InputError, Ledger
from evidence.forms.batch import prepare
from evidence.forms.catalogue import FORMS
from evidence.records.fields import FIELDS, Group
from evidence.report.documents.apa import paragraphs
from evidence.report.text import render
from tests.documents import html_file
from tests.paths import REFERENCE

R = json.loads((REFERENCE / "designs.json").read_text())
approx, calc = pytest.approx, Ledger.calc
ALONE = {"n": 30, "mean_pre": 10, "sd_pre": 5, "mean_post": 14, "r": 0.6}
CONTROLLED = {"n1": 30, "mean_pre1": 10, "sd_pre1": 5, "mean_post1": 14, "r": 0.6}
CONTROLLED |= {"n2": 28, "mean_pre2": 10.5, "sd_pre2": 4.6, "mean_post2": 11}
MEDIANS = {"n1": 40, "q1_1": 12, "median1": 15, "q3_1": 20}
MEDIANS |= {"n2": 40, "min2": 4, "median2": 15, "max2": 31}
HAZARDS = [(0.82, 0.71, 0.95), (0.76, 0.62, 0.93), (0.88, 0.79, 0.98), (0.80, 0.66, 0.97)]
POSITIVE = {"design": "between", "direction": "positive"}


def size(result):
    return approx({"estimate": result.estimate, "variance": result.variance}, rel=1e-7)


def pooled(ledger):
    found = ledger.report("e").pooled
    return approx({"estimate": found.estimate, "se": found.se}, abs=2e-6)


def log_all(ledger, rows, **shared):
    for at, row in enumerate(rows):
        ledger.log("e", study=f"S{at}", **row, **shared)


def test_pre_post_with_a_control_is_the_difference_of_two_smcr():
    found = calc(**CONTROLLED)
    assert (found.g, found.variance) == approx((0.673457, 0.065554), abs=1e-6)
    assert found.g == approx(R["treated"]["estimate"] - R["control"]["estimate"])
    assert (found.metric, found.participants, found.difference) == ("g", 58, 3.5)


def test_the_ratio_of_pre_post_is_that_of_the_change_scores():
    found = calc(**CONTROLLED, sd_post1=6, sd_post2=4.2)
    assert found.log_lr.none == approx(R["log_lr_controlled"])
    assert calc(**ALONE, sd_post=6).log_lr.none == approx(R["log_lr_alone"])
    assert not any("posttest SD" in line for line in found.assumptions)
    assert any("posttest SD" in line for line in calc(**CONTROLLED).assumptions)


def test_a_change_without_a_control_does_not_join_comparisons_of_groups(ledger):
    assert R["treated"] == size(calc(**ALONE))
    log_all(ledger, [ALONE, CONTROLLED, CONTROLLED | {"n1": 31, "n2": 20}])
    report = ledger.report("e")
    assert (report.pooled.metric, report.pooled.samples) == ("g", 2)
    assert [(item.study, item.from_) for item in report.left_out] == [("S0", "pool")]


def test_changes_alone_have_a_bayes_factor(ledger):
    log_all(ledger, [ALONE])
    report = ledger.report("e")
    assert report.log_bf > 0
    assert "standardised change" in report.sentence


def test_the_published_values_for_medians():
    first, second = calc(**MEDIANS).conditions
    assert (first.mean, first.sd) == approx((15.70975, 6.151439))
    assert (second.mean, second.sd) == approx((15.502376, 6.260563))


@pytest.mark.parametrize("row", R["medians"], ids=lambda row: "-".join(map(str, row.values())))
def test_medians_and_their_skew_agree_with_conv_fivenum(row):
    names = {"n": "n1", "median": "median1", "q1": "q1_1", "q3": "q3_1"}
    names |= {"min": "min1", "max": "max1"}
    given = {field: row.get(name) for name, field in names.items()}
    found = calc(**MEDIANS | given)
    assert (found.conditions[0].mean, found.conditions[0].sd) == approx((row["mean"], row["sd"]))
    assert any("Group 1 looks skewed" in line for line in found.assumptions) == row["skewed"]


def test_a_coefficient_of_two_groups_is_their_t_test():
    se = 4 * math.sqrt(1 / 20 + 1 / 30)
    found = calc(coefficient=2.5 * se, stat="t(48) = 2.5", sd=4, n=50, design="between")
    assert R["from_t"] == size(found)
    assert found.log_lr == calc(stat="t(48) = 2.5", design="between").log_lr


def test_a_coefficient_counts_participants_whatever_its_df():
    found = calc(coefficient=24, stat="t(2339) = 3", sd=80, n=40, design="within")
    assert (found.participants, found.d, found.difference_variance) == (40, 0.3, 64)
    assert found.log_lr.none == approx(4.5, abs=0.01)
    raw = calc(coefficient=24, se=8, n=40, design="within")
    assert (raw.metric, raw.estimate, raw.variance, raw.log_lr.none) == ("raw", 24, 64, 4.5)


def test_d_with_a_total_n():
    found = calc(estimate=0.5, metric="d", n=60, design="between")
    assert R["from_d"] == size(found)
    assert any("equal size" in line for line in found.assumptions)


@pytest.mark.parametrize(
    ("given", "stat"),
    [
        ({"eta_squared": 0.2, "n": 42} | POSITIVE, "F(1, 40) = 10"),
        ({"eta_squared": 0.2, "n": 43, "effect_df": 2, "design": "between"}, "F(2, 40) = 5"),
        ({"partial_eta_squared": 0.2, "n": 44, "error_df": 40} | POSITIVE, "F(1, 40) = 10"),
        ({"partial_eta_squared": 0.2, "n": 21, "effect_df": 2, "design": "within"}, "F(2, 40) = 5"),
    ],
)
def test_eta_squared_is_its_f(given, stat):
    found = calc(**given)
    test = calc(stat=stat, **{name: given.get(name) for name in ("n", "design", "direction")})
    assert (found.log_lr.aicc, found.estimate) == approx((test.log_lr.aicc, test.estimate))
    assert found.sizes["partial_eta_squared"].estimate == approx(0.2)


def test_an_exact_p():
    found = calc(exact_p=".03", n1=25, n2=35, design="between", direction="negative")
    assert R["from_p"] == size(found)
    assert R["paired_from_p"] == size(calc(exact_p=0.004, n=18, design="within", direction="+"))
    assert calc(exact_p=1, n=20, **POSITIVE).g == 0
    assert calc(exact_p=1e-200, n=2000, **POSITIVE).t > 30


def test_hazard_ratios_are_pooled_as_logs_and_shown_by_name(ledger):
    rows = [dict(zip(("estimate", "ci_low", "ci_high"), row, strict=True)) for row in HAZARDS]
    log_all(ledger, rows, metric="HR")
    assert R["hazard"] == pooled(ledger)
    assert "hazard ratio = 0.84 [0.78, 0.90]" in ledger.report("e").sentence
    ledger.log("e", study="risk", **rows[0], metric="risk-ratio")
    assert R["hazard"] == pooled(ledger)
    [item] = ledger.report("e").left_out
    assert item.study == "risk"
    assert "risk ratio" in item.reason


def test_ratios_of_every_kind_share_a_unit_unless_the_effect_states_one(ledger):
    for metric in ("odds-ratio", "risk-ratio", "hazard-ratio"):
        ledger.log(metric, study="A", estimate=0.6, ci_low=0.4, ci_high=0.9, metric=metric)
    odds, risk, hazard = (ledger.report(f"{m}-ratio").log_bf for m in ("odds", "risk", "hazard"))
    assert risk == hazard == approx(odds)
    ledger.effect("risk-ratio", unit=0.7)
    assert ledger.report("risk-ratio").log_bf > risk


def test_counts_are_pooled_as_the_effect_says(ledger):
    log_all(ledger, R["bcg"])
    entry, product = ledger.report("e").provenance.entry, ledger.report("e").log_lr
    for measure, expected in reversed(R["counts"].items()):
        ledger.effect("e", counts_as=measure)
        assert expected == pooled(ledger)
        assert measure.replace("-", " ") in ledger.meta("e").sentence
        assert ledger.report("e").log_lr == product
    ledger.effect("e", counts_as="RR")
    assert ledger.report("e", as_of=entry).pooled.metric == "log-odds"
    assert ledger.check().ok


@pytest.mark.parametrize("measure", R["empty"])
def test_counts_with_an_empty_cell_and_a_reversed_sign(ledger, measure):
    ledger.log("e", study="A", events1=0, n1=10, events2=4, n2=12, reverse=True)
    ledger.effect("e", counts_as=measure)
    found = ledger.report("e").pooled
    assert {"estimate": -found.estimate, "variance": found.se**2} == approx(R["empty"][measure])


@pytest.fixture
def rates(ledger):
    for study, (events, n) in {"A": (12, 40), "B": (30, 75), "C": (9, 50)}.items():
        role = "original" if study == "A" else "replication"
        ledger.log("e", study=study, events=events, n=n, role=role)
    ledger.effect("e", unit=1, smallest=0.1)
    return ledger


def test_proportions_are_pooled_as_logits(rates):
    assert R["proportions"] == pooled(rates)
    assert R["none_of_20"] == size(calc(events=0, n=20))
    report = rates.report("e")
    assert (
        report.sentence == "The pooled estimate is proportion = 0.29 [0.18, 0.44] from 3 samples."
    )
    assert (report.reading, report.left_out, report.remarks) == ("estimate only", (), ())
    assert report.log_lr is report.log_bf is report.adjusted is None


def test_events_beside_a_comparison_do_not_make_it_a_proportion():
    row = {"events": [90], "n": [400], "estimate": [-0.2], "se": [0.1], "metric": ["log-hr"]}
    assert prepare(row, 1, spare_fields=True, named=False).stored["metric"] == ["log-hr"]


def test_nothing_tests_a_proportion(rates):
    document = html_file(rates, "e")
    words = [re.sub(r"(?s)<style.*</style>|<[^>]*>", " ", document)]
    words += map(
        str, (rates.report("e"), rates.meta("e"), rates.log("e", study="D", events=1, n=9))
    )
    claims = r"likelihood ratio|no effect(?! to replicate)|an effect|Bayes|inconclusive"
    claims += r"|\d ?: ?1\b|z = |significan|Ratio"
    assert [re.findall(claims, text) for text in words] == [[]] * len(words)
    meta = rates.meta("e")
    assert meta.p is meta.shared_effect is meta.varying_effect is meta.selection is None
    for command in (rates.plan, rates.replicate, rates.curves):
        with pytest.raises(InputError, match="is a proportion"):
            command("e")
    assert not rates.replicate().effects


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_every_forms_example_is_imported_and_survives_an_export(ledger, tmp_path, suffix):
    rows = [
        {**row, "effect": title, "study": title}
        for form in FORMS
        for title, row in form.examples.items()
    ]
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    assert ledger.import_(tmp_path / "in.csv").forms.keys() == {form.name for form in FORMS}
    ledger.effect("Counts", counts_as="risk-ratio")
    ledger.export(output=tmp_path / f"out.{suffix}")
    again = Ledger(tmp_path / "again.db")
    again.import_(tmp_path / f"out.{suffix}")
    assert again.report("Counts").pooled.metric == "log-rr"
    assert list(again.list().results) == list(ledger.list().results)
    for each in again.list().results:
        row = next(row for row in rows if row["study"] == each.study)
        numbers = {k: v for k, v in row.items() if FIELDS[k].group is Group.SUMMARY}
        assert again.show(each.id).estimate == calc(**numbers).estimate


@pytest.mark.parametrize(
    ("fields", "sentence"),
    [
        (CONTROLLED, "each divided by its pretest standard deviation (Becker, 1988)"),
        (ALONE, "Becker, B. J. (1988)"),
        (MEDIANS, "Wan, X., Wang, W."),
        ({"coefficient": 2, "se": 1, "sd": 4, "n": 30, "design": "within"}, "mixed models"),
        ({"eta_squared": 0.1, "n": 30} | POSITIVE, "Values of η² were converted"),
        ({"exact_p": 0.1, "n": 30} | POSITIVE, "as two-sided tests"),
        ({"estimate": 0.8, "ci_low": 0.64, "ci_high": 1, "metric": "hr"}, "as hazard ratios"),
        ({"events": 3, "n": 9}, "reported as proportions"),
    ],
)
def test_the_methods_paragraph_says_how_the_size_was_obtained(ledger, fields, sentence):
    ledger.log("e", study="A", **fields)
    assert sentence in render(paragraphs(ledger.report("e"), ledger.list("e").results), 10_000)


def test_a_mixed_models_df_never_count_participants():
    for stat in ("t(27.4) = 2.6", "t(2339) = 2.6", "F(2, 31.7) = 4.1", "z = 2.6"):
        found = calc(stat=stat, design="mixed model", n=40)
        assert (found.design, found.participants, found.n) == ("multilevel", 40, 40)
        assert found.estimate is found.log_bf is None
        assert not any("Welch" in line for line in found.assumptions)
    ordinary = calc(stat="t(38) = 2.6", design="between")
    assert calc(stat="t(38) = 2.6", design="multilevel", n=40).log_lr == ordinary.log_lr


@pytest.mark.parametrize("design", ["between", "within", "one-sample", "mixed", "correlation"])
def test_fractional_df_give_no_n(design):
    found = calc(stat="t(27.4) = 2.6", design=design)
    assert found.participants is None
    assert (found.estimate is None) == (design != "between")
    assert calc(stat="t(27.4) = 2.6", design=design, n=30).participants == 30


def test_an_n_that_counts_observations_is_not_turned_into_participants():
    found = calc(stat="F(2, 38) = 4", design="within", n=40)
    assert (found.n, found.participants) == (40, None)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"stat": "t(2339) = 3", "design": "between", "n": 40}, "multilevel"),
        ({"stat": "t(2339) = 3", "design": "within", "n": 40}, "multilevel"),
        ({"stat": "t(27.4) = 3", "design": "between", "n": 24}, "multilevel"),
        ({"stat": "t(27.4) = 3", "design": "between", "n1": 60, "n2": 60}, "too few for a Welch"),
        ({"stat": "t(27.4) = 3", "design": "multilevel"}, "needs `n`"),
        (ALONE | {"r": None}, "never assumed"),
        (CONTROLLED | {"r": None}, "never assumed"),
        (ALONE | {"sd_pre": None}, "needs `sd_pre`"),
        (ALONE | {"n": 2}, "at least 3"),
        (ALONE | {"design": "between"}, "does not fit"),
        (MEDIANS | {"q3_1": None}, "needs its quartiles"),
        (MEDIANS | {"q3_1": 14}, "`median1` cannot exceed `q3_1`"),
        (MEDIANS | {"min2": 15, "max2": 15}, "no SD"),
        (MEDIANS | {"n2": 4}, "at least 5"),
        ({"coefficient": 2, "se": 1, "n": 30}, "continuous predictor"),
        ({"coefficient": 2, "se": 1, "design": "within"}, "not the trials"),
        ({"coefficient": 2, "n": 30, "design": "within"}, "needs its `se`"),
        ({"coefficient": 2, "stat": "t(9) = -2", "n": 30, "design": "within"}, "opposite sign"),
        ({"coefficient": 2, "se": 1, "stat": "z = 4", "n": 30, "design": "within"}, "is not"),
        ({"estimate": 0.5, "metric": "d", "n": 60}, "needs `design`"),
        ({"eta_squared": 0.1, "n": 30, "design": "within"}, "partial_eta_squared"),
        ({"eta_squared": 0.1, "n": 30, "design": "between"}, "`effect_df`"),
        ({"eta_squared": 12, "n": 30} | POSITIVE, "below 1"),
        ({"partial_eta_squared": 0.1, "n": 30, "effect_df": 2} | POSITIVE, "no `direction`"),
        ({"exact_p": "< .05", "n": 30} | POSITIVE, "a bound"),
        ({"exact_p": 0, "n": 30} | POSITIVE, "above 0"),
        ({"exact_p": 0.03, "n": 30, "design": "between"}, "which way"),
        ({"exact_p": 0.03, "n": 2} | POSITIVE, "too few"),
        ({"exact_p": 0.03, "n": 30, "direction": "positive"}, "needs a `design`"),
        ({"estimate": 0.8, "se": 0.1, "metric": "hr"}, "log-hr"),
        ({"estimate": -0.2, "ci_low": -0.3, "ci_high": -0.1, "metric": "rr"}, "greater than 0"),
        ({"estimate": 5, "se": 2, "metric": "rd"}, "percentage points"),
        ({"events": 41, "n": 40}, "cannot exceed"),
    ],
    ids=str,
)
def test_what_is_refused(fields, words):
    with pytest.raises(InputError, match=re.escape(words)):
        calc(**fields)
