import contextlib
import csv
import random
import re

import pytest

from evidence.errors import InputError
from evidence.files.reported_tests import find_statistics, parse_statistic
from evidence.forms.reported_p import p_mismatch, p_value
from tests.paths import real


def numbers(test):
    return test.kind, test.df1, test.df2, test.n, test.value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("t(553) = − 4.46", ("t", None, 553, None, -4.46)),
        ("*t*(38)=1.04, *p* = .30, d = 0.33, 95% CI [-0.3, 0.9].", ("t", None, 38, None, 1.04)),
        ("t(28,3) = 2,10; p = 0,04", ("t", None, 28.3, None, 2.1)),
        ("t = -2.1, df = 17.5, p-value = 0.05", ("t", None, 17.5, None, -2.1)),
        ("F(1,234) = 7.97", ("F", 1, 234, None, 7.97)),
        ("F(1, 1,526) = 33.64", ("F", 1, 1526, None, 33.64)),
        ("F(1,5; 30,2) = 4,1", ("F", 1.5, 30.2, None, 4.1)),
        ("F(2, 70) = 4.48, MSE = 6.61, ηp² = .11", ("F", 2, 70, None, 4.48)),
        ("r(93) = -.46", ("r", None, 93, None, -0.46)),
        ("r = .3, n = 50", ("r", None, 48, None, 0.3)),
        ("Z = 2.4, p = .016, r = .31", ("z", None, None, None, 2.4)),
        ("t(19) = 2.5, dz = 0.56", ("t", None, 19, None, 2.5)),
        ("χ²(1, N = 251) = 3.16", ("chi2", 1, None, 251, 3.16)),
        ("chi2(374, N = 6,721) = 1,224.08", ("chi2", 374, None, 6721, 1224.08)),
        ("X-squared = 3.16, df = 1, p-value = 0.075", ("chi2", 1, None, None, 3.16)),
    ],
)
def test_reads_the_usual_spellings(text, expected):
    assert numbers(parse_statistic(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("t(123) = 1 0.25", "F < 1", "t(1, 73) = 0.94", "t(1,73) = 0.94", "t(1,234) = 2.1"),
        *("t(20) = 1,234", "t(20) = 2. 45", "t(20) = 2.4 5", "t(20) = ?2.15", "t(20) = \x012.1"),
        *("t(20) = 2.1²", "t(20) = 2.1-3.4", "t(20) = 1.2.3", "t(20) = 2.l5", "t(20) = --2"),
        *("t(20) = 2.1 × 10^3", "t(20) = 1e999", "t(0) = 1", "t(20) > 2", "-t(20) = 2.1"),
        *("F(20) = 3", "F(1, 20) = -3", "F(l, 76) = 23.95", "F = 6.74", "Fs(1, 20) = 3"),
        *("F(1, 15) = 19.9 and 5.16", "t(9) = 2.1, t(9) = 3.2", "r(20) = 1.2", "r = .3"),
        *("Q(26) = 252.78", "dz = 0.5", "t(20) = 2.1 bananas", "t(20) = 2.1, 3.4", ""),
    ],
)
def test_refuses_what_is_damaged_or_not_one_test(text):
    with pytest.raises(InputError):
        parse_statistic(text)


def test_fractional_df_is_a_welch_test():
    assert parse_statistic("t(261.38) = 2.1").welch
    assert not parse_statistic("t(261) = 2.1").welch


def test_running_text_gives_its_tests_and_queries_the_damaged():
    found = find_statistics(
        "Recall rose (t(38) = 2.50, p = .017, r = .38). The peak (x = 4, y = -8, z = 22) did not\n"
        "differ, F < 1, though age did, F(2,\n57) = 3.9. Power was low at p < .01; z = 1.1, ns."
    )
    assert [str(each.statistic) for each in found] == [
        *("t(38) = 2.50", "None", "F(2, 57) = 3.9", "z = 1.1")
    ]
    assert "bound" in found[1].problem
    assert found[2].statistic.p is None


def random_report(rng):
    def gap():
        return rng.choice(["", " ", "  ", "\xa0", "\u2009", "\n"])

    kind = rng.choice(["t", "F", "r", "z", "chi2"])
    df1 = rng.randint(1, 12) if kind in ("F", "chi2") else None
    df2 = round(rng.uniform(2, 3000), rng.choice([0, 2])) if kind in "tFr" else None
    n = rng.choice([None, rng.randint(3, 9999)]) if kind == "chi2" else None
    size = f"{rng.uniform(0, 0.94 if kind == 'r' else 60):.{rng.randint(1, 4)}f}"
    minus = rng.choice(["", "-", "−", "–"]) if df1 is None else ""
    inside = [f"{df:g}" for df in (df1, df2) if df] + ([f"N{gap()}={gap()}{n}"] if n else [])
    text = rng.choice(["χ²", "χ2", "chi2", "X2"]) if kind == "chi2" else kind
    text += f"{gap()}({f',{gap()}'.join(inside)})" if inside else ""
    text += f"{gap()}={gap()}{minus}{gap()}{rng.choice([size, size.removeprefix('0')])}"
    text += rng.choice(["", ".", ", p < .001", ", ns", "; p = .04, d = 0.5"])
    return text, (kind, df1, df2, n, float(size) * (-1 if minus else 1))


def test_any_well_formed_report_is_read_exactly_alone_or_in_prose():
    rng = random.Random(4)
    for _ in range(1500):
        text, expected = random_report(rng)
        test = parse_statistic(text)
        assert numbers(test) == numbers(parse_statistic(str(test))) == expected, text
        (found,) = find_statistics(f"As predicted, it rose, {text} which is what we had hoped.")
        assert numbers(found.statistic) == expected, text


def test_a_stray_character_in_the_value_never_changes_it():
    rng = random.Random(5)
    for _ in range(1500):
        value = f"{rng.uniform(-40, 40):.2f}"
        at = rng.randrange(len(value) + 1)
        text = f"t(30) = {value[:at]}{rng.choice(' ?�lO²·/x')}{value[at:]}, p = .2"
        with contextlib.suppress(InputError):
            assert parse_statistic(text).value == float(value), text


def test_fuzzed_text_is_read_back_the_same_or_refused():
    rng = random.Random(6)
    for _ in range(4000):
        text = list(random_report(rng)[0])
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randint(0, 2)] = rng.choice([*"()=,.;-+e 019tFN²٣\0\n", "e300", ""])
        for found in find_statistics("".join(text)):
            assert (found.statistic is None) != (found.problem is None)
        try:
            test = parse_statistic("".join(text))
        except InputError:
            continue
        p_mismatch(test)
        assert numbers(parse_statistic(str(test))) == numbers(test)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("t(28) = 2.20, p = .036", None),
        ("t(28) = 2.0, p < .05", None),  # 2.049 is significant
        ("t(28) = 2.00, p < .05", "one-sided"),
        ("t(28) = 2.00, p < .05, one-tailed", None),
        ("F(2, 56) = 1.203, p < .001", "gives p = 0.308"),
        ("r(18) = .444, p = .05", None),
        ("χ²(1) = 3.84, p = .05", None),
        ("z = 3.1, ns", "gives p = 0.00194"),
    ],
)
def test_p_is_checked_against_its_statistic(text, says):
    found = p_mismatch(parse_statistic(text))
    assert found is None if says is None else says in found


def test_wetzels_list():
    found = find_statistics(real("855-t-tests.txt").read_text(encoding="utf-8"))
    assert len(found) == 855
    assert sum(p_value(each.statistic) < 0.05 for each in found) == 593


def test_statcheck_test_set():
    with real("apa-statistics.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    sound = read = 0
    for row in rows:
        tests = [each.statistic for each in find_statistics(row["raw_result"]) if each.statistic]
        if len(tests) == 2:  # "= 19.9 and 5.16" is coded as two rows, one with no type
            tests = [test for test in tests if test.value == float(row["test_value"])]
        for test in tests:
            assert test.kind.lower() == (row["test_type"] or "F").lower(), row
            assert test.value == float(row["test_value"]), row
            for name in ("df1", "df2"):
                assert not row[name] or getattr(test, name) == float(row[name]), row
        flagged = "1" in (row["pdf_conversion_issues"], row["typesetting_issues"])
        # The coders left some damage unflagged: a lost minus sign, and the letter l for 1.
        damaged = flagged or re.search(r"= \?|\(l,", row["raw_result"])
        if row["test_type"] in ("t", "F", "r", "z", "Chi2") and not damaged:
            sound += 1
            read += len(tests)
    print(read, sound)
    assert read >= 0.95 * sound > 70


def test_degrees_of_freedom_that_were_subscripts():
    text = "At t1 = 3 weeks, t28 = 2.20, F2,28 = 4.10, F₁,₃₀ = 5.0 and F1(1, 20) = 3.0."
    assert [str(each.statistic) for each in find_statistics(text)] == [
        *("t(28) = 2.20", "F(2, 28) = 4.10", "F(1, 30) = 5.0", "F(1, 20) = 3.0")
    ]
