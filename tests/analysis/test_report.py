"""What counts towards an effect's evidence, and how it is read."""

import math

import pytest

from evidence import InputError

approx = pytest.approx


def g(estimate, se, **fields):
    return {"estimate": estimate, "se": se, "metric": "g", **fields}


def report_of(ledger, *results, **options):
    for at, fields in enumerate(results):
        ledger.log("e", **({"study": f"s{at}"} | fields))
    return ledger.report("e", **options)


def left_out(report):
    return [(item.study, item.from_) for item in report.left_out]


def test_results_of_one_sample_share_one_weight(ledger):
    report = report_of(ledger, g(0.2, 0.1, outcome="a"), g(0.8, 0.2, outcome="b", study="s0"))
    assert (report.samples, report.results, report.log_lr) == (1, 2, approx((1 + 7) / 2))
    assert report.pooled.estimate == approx((0.2 * 100 + 0.8 * 25) / 125)
    assert report.pooled.se == approx(62.5**-0.5)


@pytest.mark.parametrize(("interim", "final"), [(None, "yes"), ("no", None)])
def test_the_primary_result_counts_alone_across_studies(ledger, interim, final):
    report = report_of(
        ledger, g(0.9, 0.3, primary=interim), g(0.2, 0.1, sample="s0", primary=final)
    )
    assert (report.samples, report.log_lr, report.pooled.estimate) == (1, approx(1), approx(0.2))
    assert left_out(report) == [("s0", "both")]
    assert ledger.combine("e").samples == 1


def test_two_samples_of_one_study_both_count(ledger):
    report = report_of(ledger, {"lr": 10, "sample": "a"}, {"lr": 10, "sample": "b", "study": "s0"})
    assert (report.samples, report.log_lr) == (2, approx(math.log(100)))


def test_steps_run_by_date_and_then_by_entry(ledger):
    dates = [None, "2020-02-01", "2019", "2020-02-01", "2020-1"]
    report = report_of(ledger, *({"lr": 2, "date": date} for date in dates))
    assert [step.study for step in report.steps] == ["s2", "s4", "s1", "s3", "s0"]


def test_an_undefined_correction_is_named_and_kept(ledger):
    tiny = {"n1": 2, "mean1": 1, "sd1": 1, "n2": 2, "mean2": 0, "sd2": 1}
    report = report_of(ledger, tiny, g(0.2, 0.1))
    assert (report.log_lr, report.pooled.samples) == (approx(1), 2)
    assert left_out(report) == [("s0", "product")]
    assert left_out(ledger.report("e", correction="bic")) == [("s1", "product")]
    assert ledger.combine("e", correction="aic").samples == 2


def test_a_report_names_the_ratios_that_lack_its_correction(ledger, run):
    report_of(ledger, g(0.2, 0.1), g(0.3, 0.1), {"lr": 2}, {"r": 0.3, "n": 50})
    published = "The product takes 1 published ratio as already corrected."
    for command in ("report e", "combine e"):
        shown = " ".join(run(command).split())
        assert "AIC stands in for AICc in 2 results whose n is unknown." in shown
        assert published in shown
    assert ledger.report("e", correction="aic").correction_notes == (published,)


def test_a_sample_with_no_effect_size_leaves_the_pool_as_it_was(ledger):
    ledger.log("a", study="another effect's", **g(3, 0.1))
    ledger.log("e", study="first", lr=2)
    report_of(ledger, g(0.2, 0.1), {"lr": 5})
    first, second, third = ledger.report(steps=True).effects[1].steps
    assert (first.cumulative_log_bf, first.cumulative_estimate) == (None, None)
    assert third.cumulative_log_bf == second.cumulative_log_bf
    assert third.cumulative_log_lr == approx(1 + math.log(10))


def test_within_results_join_between_ones_only_on_the_raw_score_scale(ledger):
    paired = {"design": "within", "n": 17, "mean1": 5.5, "sd1": 1.1, "mean2": 4.7, "sd2": 1.6}
    report = report_of(ledger, paired | {"r": 0.62}, {"stat": "t(19) = 2.5", "design": "within"})
    assert (report.pooled.metric, report.pooled.samples) == ("dz", 2)
    ledger.log("e", study="between", **g(0.2, 0.1))
    report = ledger.report("e")
    assert (report.pooled.metric, left_out(report)) == ("g", [("s1", "pool")])
    assert report.steps[0].estimate == approx(ledger.show(1).g_raw_score)
    assert any("raw-score scale" in remark for remark in report.remarks)


def test_conversions_are_shown_and_raw_units_left_out(ledger):
    log_odds = {"estimate": 0.9069, "variance": 0.0676, "metric": "log-odds"}
    correlation = {"estimate": 0.5, "variance": 0.0058, "metric": "r"}
    report = report_of(ledger, log_odds, correlation, {"estimate": 12, "se": 3})
    # Borenstein et al. (2009), chapter 7.
    found = [value for step in report.steps[:2] for value in (step.estimate, step.se**2)]
    assert found == approx([0.5, 0.0205, 1.1547, 0.0550], abs=1e-4)
    assert sum("Converted" in remark for remark in report.remarks) == 2
    assert left_out(report) == [("s2", "pool")]


def test_raw_estimates_get_a_bayes_factor_from_the_effect_s_unit(ledger):
    report = report_of(ledger, {"estimate": 20, "se": 5}, {"estimate": 10, "se": 8})
    assert (report.log_bf, report.pooled.metric) == (None, "raw")
    assert "its unit" in report.remarks[0]
    ledger.effect("e", unit=50)
    ledger.log("in d", study="s0", **g(0.4, 0.1))
    assert ledger.report("e").log_bf == approx(
        ledger.log("in d", study="s1", **g(0.2, 0.16)).after.log_bf
    )


@pytest.mark.parametrize(
    ("results", "reading", "words"),
    [
        ([g(0.3, 0.2)], "inconclusive", "g = 0.30 [-0.09, 0.69] from 1 sample"),
        ([g(-0.02, 0.05)], "no effect", "allows an effect as far from zero as -0.12"),
        ([g(0.8, 0.1)], "effect", "strong evidence for an effect"),
        ([g(-0.8, 0.1)], "opposite effect", "opposite direction"),
        ([g(0.8, 0.1), g(-0.8, 0.1)], "mixed", "their average may be zero"),
        ([g(0.3, 0.05), g(3, 0.05)], "effect", "from 2 samples"),
        ([{"lr": 3}], "effect", "of no stated direction"),
        ([{"lr": 0.1}], "no effect", "rests on the product"),
        ([{"lr": 0.1}, {"lr": 0.1}], "inconclusive", "pays for a new parameter"),
        ([{"stat": "F(3, 36) = 9", "design": "between"}], "effect", "rests on the product"),
    ],
)
def test_the_reading(ledger, results, reading, words):
    report = report_of(ledger, *results)
    assert report.reading == reading == ledger.report().effects[0].reading
    assert words in " ".join([report.sentence, *report.remarks])


def test_a_product_that_points_the_other_way_is_explained(ledger):
    report = report_of(ledger, *(g(0.2, 0.2) | {"preregistered": True} for _ in range(15)))
    assert (report.reading, report.log_lr) == ("effect", approx(-7.5))
    assert "pays for a new parameter" in report.remarks[0]
    assert "evidence for an effect" in ledger.combine("e").remark


def test_an_effect_with_no_results_and_a_ledger_with_no_effects(ledger, run):
    ledger.init()
    assert run.json("report")["effects"] == []
    assert "no effects" in run("report")
    assert "no results" in run("list")
    run("effect e --new --smallest-d 0.2")
    report = run.json("report e")
    assert (report["samples"], report["log_lr"], report["pooled"], report["steps"]) == (
        0,
        None,
        None,
        [],
    )
    assert "no evidence yet" in run("report e")
    assert "no ratio" in run("combine e")
    assert "inconclusive" in run("report --steps")


@pytest.mark.parametrize(
    ("where", "samples"),
    [
        ("role=Original", 2),
        ("date>=2009", 10),
        (["Medium=paper", "critique!=yes"], 3),
        ({"role": "replication", "critique": "yes"}, 5),
        ("n>200", 2),
        ("lab=", 12),
        ("preregistered=yes", 0),
    ],
)
def test_filters_name_what_they_leave_out(sample, where, samples):
    report = sample.report("brain-image", where=where)
    assert (report.samples, len(report.left_out)) == (samples, 12 - samples)
    assert len(sample.list("brain-image", where=where).results) == samples


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("mediun=paper", 'mean "medium"'),
        ("medium", "NAME=VALUE"),
        ("medium>3", "numbers"),
        ("role=x", "`role`"),
    ],
)
def test_bad_filters(sample, where, message):
    with pytest.raises(InputError, match=message):
        sample.report("brain-image", where=where)


def test_records_are_frozen_readable_and_have_frames(sample):
    report = sample.report("brain-image")
    with pytest.raises(AttributeError):
        report.reading = "effect"
    assert repr(report).startswith("Report(effect='brain-image', reading='no effect'")
    assert report.to_frame()["study"].tolist() == [step.study for step in report.steps]
    assert list(report.steps[::-1]) == list(report.steps)[::-1]
    assert sample.report().to_frame()["pooled_estimate"][0] == approx(0.0997893)


def test_a_log_ratio_is_a_ratio_in_every_sentence(ledger):
    ledger.log("e", study="A", estimate=math.log(0.5), se=0.2, metric="log-ratio")
    ledger.effect("e", unit=1)
    shown = " ratio = 0.50 [0.34, 0.74] from 1 sample"  # 0.5 · exp(±1.96 · 0.2)
    assert f"at face value,{shown}" in ledger.report("e").sentence
    assert f"is{shown}" in ledger.meta("e").sentence
    assert "where ratio = 0.25 was expected" in ledger.replicate("e", prior=math.log(0.25)).sentence


def test_what_is_left_out_has_a_code(ledger):
    report = report_of(
        ledger,
        g(0.3, 0.1, primary=True, sample="a"),
        g(0.2, 0.1, sample="a"),
        g(0.1, 0.1, lab="Bern"),
        {"lr": 3},
        {"estimate": 2, "se": 1},
        where="lab!=Bern",
    )
    codes = [item["code"] for item in report.to_dict()["left_out"]]
    assert codes == ["not-primary", "filtered", "no-size", "other-scale"]
