"""What must hold for any data."""

import shutil
import tempfile
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evidence import EvidenceError, Ledger
from evidence.records.fields import Group, fields_of

sizes, means = st.integers(3, 500), st.integers(-500, 500).map(lambda x: x / 100)
sds = st.floats(0.2, 5)
two_groups = st.fixed_dictionaries(
    {"n1": sizes, "mean1": means, "sd1": sds, "n2": sizes, "mean2": means, "sd2": sds}
)
studies = st.lists(two_groups, min_size=1, max_size=4)
few = settings(max_examples=12)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    empty = tmp_path_factory.mktemp("properties") / "empty.db"
    Ledger(empty).init()

    @contextmanager
    def ledger_of(results):
        with tempfile.TemporaryDirectory() as folder:
            ledger = Ledger(shutil.copy(empty, Path(folder) / "lab.db"))
            for name, fields in results:
                ledger.log("e", study=f"study {name}", **fields)
            yield ledger

    return ledger_of


def near(value):
    return pytest.approx(value, rel=1e-6, abs=1e-6)


def unsigned(report):
    return [report.log_lr, report.log_bf, report.pooled.se, report.pooled.tau2, report.pooled.q]


@few
@given(results=studies, data=st.data())
def test_the_order_of_entry_does_not_change_the_final_evidence(filled, results, data):
    # Every second result shares a sample, so that the sharing is shuffled too.
    named = [(at, fields | {"sample": f"sample {at // 2}"}) for at, fields in enumerate(results)]
    with filled(named) as one, filled(data.draw(st.permutations(named))) as other:
        first, second = one.report("e"), other.report("e")
    assert [*unsigned(first), first.pooled.estimate] == near(
        [*unsigned(second), second.pooled.estimate]
    )
    assert (first.reading, first.samples) == (second.reading, second.samples)


@few
@given(results=studies)
def test_swapping_the_groups_flips_only_signs(filled, results):
    swap = str.maketrans("12", "21")
    swapped = [{name.translate(swap): value for name, value in r.items()} for r in results]
    with filled(enumerate(results)) as one, filled(enumerate(swapped)) as other:
        first, second = one.report("e"), other.report("e")
        failure = one.replicate("e", prior=1).overall, other.replicate("e", prior=-1).overall
    assert unsigned(first) == near(unsigned(second))
    assert [s.estimate for s in first.steps] == near([-s.estimate for s in second.steps])
    flipped = {"effect": "opposite effect", "opposite effect": "effect"}
    assert second.reading == flipped.get(first.reading, first.reading)
    assert failure[0].log_lr == near(failure[1].log_lr)


@few
@given(results=studies, unit=st.sampled_from([1e-6, 0.001, 2.54, 1e9]), zero=st.integers(-9, 9))
def test_changing_the_unit_changes_no_ratio(filled, results, unit, zero):
    def converted(name, value):
        return value if name[0] == "n" else (value + zero * (name[0] == "m")) * unit

    rescaled = [{name: converted(name, value) for name, value in r.items()} for r in results]
    with filled(enumerate(results)) as one, filled(enumerate(rescaled)) as other:
        assert unsigned(one.report("e")) == near(unsigned(other.report("e")))
        first, second = one.replicate("e", prior=1), other.replicate("e", prior=unit)
    for a, b in zip(
        (*first.studies, first.overall), (*second.studies, second.overall), strict=True
    ):
        assert (a.log_lr, a.log_lr_prior_vs_null) == near((b.log_lr, b.log_lr_prior_vs_null))


@given(two_groups)
def test_the_forms_of_the_same_data_agree(fields):
    n1, mean1, sd1, n2, mean2, sd2 = (
        fields[f] for f in ("n1", "mean1", "sd1", "n2", "mean2", "sd2")
    )
    n, t = n1 + n2, stats.ttest_ind_from_stats(mean1, sd1, n1, mean2, sd2, n2).statistic
    grand = (n1 * mean1 + n2 * mean2) / n
    within = (n1 - 1) * sd1**2 + (n2 - 1) * sd2**2
    total = within + n1 * (mean1 - grand) ** 2 + n2 * (mean2 - grand) ** 2
    groups = {"design": "between", "n1": n1, "n2": n2}
    signed = groups | {"direction": "negative" if t < 0 else "positive"}
    expected = Ledger.calc(**fields)
    for form in (
        groups | {"stat": f"t({n - 2}) = {t:.10f}"},
        signed | {"stat": f"F(1, {n - 2}) = {t**2:.14f}"},
        signed | {"sse1": total, "sse2": within, "k1": 2, "k2": 3, "n": n},
        signed | {"rsq1": 0, "rsq2": 1 - within / total, "k1": 2, "k2": 3, "n": n},
        groups | {"estimate": (mean1 - mean2) / (within / (n - 2)) ** 0.5, "metric": "d"},
    ):
        found = Ledger.calc(**form)
        assert astuple(found.log_lr)[:4] == near(astuple(expected.log_lr)[:4])
        assert (found.g, found.variance, found.log_bf) == near(
            (expected.g, expected.variance, expected.log_bf)
        )


SHAPES = (
    "n1 mean1 sd1 n2 mean2 sd2",
    "n mean1 sd1 mean2 sd2 r",
    "n mean1 mean2 sd_diff",
    "n mean sd null",
    "events1 n1 events2 n2",
    "sse1 sse2 k1 k2 n",
    "r n",
    "estimate se",
    "estimate n1 n2",
    "estimate ci_low ci_high n",
    "stat",
    "stat n",
)
EXTREMES = st.sampled_from([0, 1, 2, 3, 4, 30, -1, 0.5, 0.999999, 1e-50, 1e-9, 1e9, 1e12, 1e50])
STATISTICS = st.builds(
    str.format,
    st.sampled_from(
        ["t({1}) = {2}", "F({0}, {1}) = {2}", "r({1}) = {2}", "z = {2}", "χ²({0}) = {2}"]
    ),
    *[st.sampled_from([0, 1, 2, 3, 0.5, 28, 29.5, 999999])] * 3,
)


@settings(max_examples=600)
@given(st.sampled_from(SHAPES), st.data())
def test_any_input_gives_numbers_or_a_plain_refusal(shape, data):
    fields = {name: data.draw(STATISTICS if name == "stat" else EXTREMES) for name in shape.split()}
    for field in fields_of(Group.SUMMARY):
        if field.choices and (field.name != "metric" or "estimate" in fields):
            fields[field.name] = data.draw(st.none() | st.sampled_from(field.choices))
    try:
        found = Ledger.calc(**fields)
    except EvidenceError as error:
        assert "nan" not in str(error).split()  # noqa: PT017 (either outcome is right)
    else:
        assert found.log_lr.none is not None
        assert (found.metric is None) == (found.estimate is None) == (found.variance is None)
        assert found.variance is None or found.variance > 0
