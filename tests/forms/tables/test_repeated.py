"""Within-subject and mixed designs, checked against published analyses, R's car and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from evidence.errors import InputError
from evidence.forms.tables.choice import every_term, summarise
from tests.forms.tables.paper import cohens_d, f_of_term, f_test, fits
from tests.paths import REFERENCE, real

LONG = pd.read_csv(REFERENCE / "anova" / "mixed.csv")
WIDE = LONG.pivot(index=["id", "group"], columns=["cue", "dose"], values="rt").sort_index(axis=1)
WIDE = WIDE.set_axis(["i0", "i1", "i4", "v0", "v1", "v4"], axis=1).reset_index()
WITHIN = "cue(invalid, valid) * dose(0, 1, 4) = i0, i1, i4, v0, v1, v4"
BY_CUE = LONG.pivot_table("rt", ["id", "group"], "cue").reset_index()


def f_values(**fields):
    return {test.term: f_of_term(test) for test in every_term(fields)[0]}


def test_maxwell_and_delaney_table_12_1():
    given = {"data": real("raw-within.csv"), "subject": "id"}
    assert f_values(**given, model="rt ~ angle * noise") == {
        "angle": pytest.approx((40.72, 2, 18), abs=0.005),
        "noise": pytest.approx((33.77, 1, 9), abs=0.005),
        "angle:noise": pytest.approx((45.31, 2, 18), abs=0.005),
    }
    angle = fits(**given, model1="rt ~ noise", model2="rt ~ noise + angle")
    assert angle == pytest.approx((354_000, 64_080, 1, 3, 20))


def test_singmann_and_klauer():
    found = f_values(
        data=real("raw-mixed.csv"),
        subject="id",
        where="what = affirmation",
        model="response ~ instruction * inference * type",
    )
    published = [0.13, 13.01, 12.44, 0.06, 3.09, 29.62, 10.73]
    assert list(found.values()) == [pytest.approx((f, 1, 38), abs=0.005) for f in published]


def test_wide_file_with_missing_cells():
    path, columns = real("raw-wide-bugs.csv"), ["LDLF", "LDHF", "HDLF", "HDHF"]
    within = "disgust(low, high) * fright(low, high) = " + ", ".join(columns)
    tests, details = every_term({"data": path, "within": within, "model": "y ~ disgust * fright"})
    complete = pd.read_csv(path, sep=";").dropna(subset=columns)
    long = complete.melt("Subject", columns)
    long = long.assign(d=long.variable.str[0], f=long.variable.str[2])
    expected = AnovaRM(long, "value", "Subject", ["d", "f"]).fit().anova_table["F Value"]
    assert [f_of_term(test)[0] for test in tests] == pytest.approx(expected.tolist())
    assert (details["rows_used"], details["rows_dropped"]) == (len(complete), 93 - len(complete))


@pytest.mark.parametrize(
    ("reference", "given"),
    [
        ("mixed", {"data": LONG, "subject": "id", "model2": "rt ~ group * cue * dose"}),
        ("mixed", {"data": WIDE, "within": WITHIN, "model2": "rt ~ group * cue * dose"}),
        ("ancova", {"data": LONG, "subject": "id", "model2": "rt ~ (group + age) * cue * dose"}),
    ],
    ids=["long", "wide", "covariate"],
)
def test_unequal_groups_agree_with_car(reference, given):
    expected = pd.read_csv(REFERENCE / "anova" / f"{reference}-type3.csv", index_col="term")
    found = {
        test.term: test.comparison for test in every_term(given | {"model": given["model2"]})[0]
    }
    assert set(found) == set(expected.index)
    for term, row in expected.iterrows():
        c = found[term]
        assert (c.sse1 - c.sse2, c.k2 - c.k1, c.sse2, c.df_error) == pytest.approx(
            tuple(row.iloc[:4])
        )
        model1 = f"{given['model2']} - {term}"
        assert f_test(*fits(**given, model1=model1))[0] == pytest.approx(row.f)


def test_pairs_are_matched_by_participant_and_trials_are_averaged():
    given = {"subject": "id", "model2": "rt ~ cue", "contrast": "valid - invalid"}
    summary = summarise({"data": LONG} | given)
    found, differences = summary.fields, BY_CUE.valid - BY_CUE.invalid
    assert (found["estimate"], found["se"]) == pytest.approx(
        (differences.mean(), differences.sem())
    )
    assert (found["design"], found["n"], found["k1"], found["k2"]) == ("within", 21, 1, 2)
    pooled_variance = (BY_CUE.valid.var() + BY_CUE.invalid.var()) / 2
    assert differences.var() / (2 * (1 - found["r"])) == pytest.approx(pooled_variance)
    valid = summary.conditions[1]
    assert (valid.name, valid.n) == ("cue = valid", 21)
    assert (valid.sd, valid.fit2) == pytest.approx((BY_CUE.valid.std(), BY_CUE.valid.mean()))
    assert valid.fit1 == pytest.approx(LONG.rt.mean())
    wide = given | {"data": BY_CUE, "within": "cue = valid, invalid"}
    assert summarise(wide).fields["estimate"] == pytest.approx(differences.mean())


@pytest.mark.parametrize("interaction", [False, True])
def test_group_differences_in_a_mixed_design_are_those_of_a_t_test(interaction):
    people = BY_CUE[BY_CUE.group != "middle"]
    scores = (people.valid + (-1 if interaction else 1) * people.invalid) / (2 - interaction)
    old, young = scores[people.group == "old"], scores[people.group == "young"]
    found = summarise(
        {
            "data": LONG,
            "subject": "id",
            "where": "group = old, young",
            "model1": "rt ~ cue + group" if interaction else "rt ~ cue",
            "model2": "rt ~ cue * group" if interaction else "rt ~ cue + group",
            "contrast": "old - young" + (", valid - invalid" if interaction else ""),
        }
    ).fields
    t = stats.ttest_ind(old, young).statistic
    assert found["estimate"] == pytest.approx(old.mean() - young.mean())
    assert found["estimate"] / found["se"] == pytest.approx(t)
    if not interaction:
        assert cohens_d(found) == pytest.approx(t * np.sqrt(1 / 5 + 1 / 7))


def test_a_trend_is_tested_against_its_own_error():
    by_dose = LONG.pivot_table("rt", "id", "dose")
    t = stats.ttest_1samp(by_dose @ (np.array([0, 1, 4]) - 5 / 3), 0).statistic
    found = summarise({"data": LONG, "subject": "id", "model2": "rt ~ poly(dose, 1)"}).fields
    assert (found["estimate"] / found["se"], found["n"]) == pytest.approx((t, 21))


def test_a_participant_with_an_empty_cell_is_left_out_and_counted():
    given = {"subject": "id", "model1": "rt ~ cue", "model2": "rt ~ cue + dose"}
    gappy = LONG.drop(LONG.query("id == 3 and cue == 'valid' and dose == 4").index)
    assert fits(data=gappy, **given) == pytest.approx(fits(data=LONG[LONG.id != 3], **given))
    details = summarise({"data": gappy} | given).details
    assert (details["participants"], details["rows_dropped"]) == (20, 5)


RENUMBERED = LONG.assign(id=LONG.id % 15, x=LONG.group)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"model2": "rt ~ cue * dose"}, "3 error strata"),
        ({"subject": "idd"}, 'Did you mean "id"'),
        ({"model2": "rt ~ cue + id"}, "leave it out of the models"),
        ({"model2": "rt ~ log(dose)"}, "varies within participants"),
        ({"model2": "rt ~ noise", "data": LONG.assign(noise=range(126))}, "Only factors may vary"),
        ({"model2": "rt ~ x", "data": RENUMBERED[["id", "rt", "x"]]}, "share a value"),
        ({"model2": "rt ~ x", "data": RENUMBERED}, 'and so does "age"'),
        ({"model2": "rt ~ group", "design": "within"}, "nothing in the models varies"),
        ({"within": "group"}, "no participant has two levels"),
        ({"data": LONG[LONG.id == 1]}, "Too few observations"),
        ({"data": WIDE, "within": "cue(a, b) = i0, i1, i4"}, "2 cells but 3 columns"),
        ({"data": WIDE, "within": "cue = i0, i0"}, "once"),
        ({"data": WIDE, "within": "cue = i0, i9"}, '"i9", which is not a column'),
        ({"data": WIDE.assign(id=7), "within": WITHIN}, '"id" 7 comes again in row 2'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        summarise({"data": LONG, "subject": "id", "model2": "rt ~ cue"} | fields)
