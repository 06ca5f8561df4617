"""What `import` takes in a row, `log` and `calc` take as options."""

import csv

import pytest

from evidence import InputError

MEANS = {"design": "within", "n": 25, "mean1": 12, "sd1": 4, "mean2": 10, "sd2": 4}
F = {"stat": "F(1, 38) = 5", "design": "between"}


@pytest.fixture
def imported(ledger, tmp_path):
    def run(row):
        row = {"effect": "e", "study": "s", **row}
        with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([row, row.values()])
        return ledger.import_(tmp_path / "a.csv")

    return run


@pytest.mark.parametrize(
    "row",
    [
        MEANS | {"stat": "t(24) = 2.5"},
        MEANS | {"stat": "F(1, 24) = 6.25", "direction": "positive"},
        F | {"direction": "+"},
        F | {"design": "Between."},
        {"lr": 3, "published": "Yes."},
        {"estimate": "–0.4", "se": 0.2, "metric": "Cohen's d"},
        {"estimate": 0.4, "se": 0.2, "metric": "Hedges’ g"},
    ],
)
def test_logging_an_imported_row_finds_it_there(ledger, imported, row):
    assert imported(row).added == 1
    assert not ledger.log("e", study="s", **row).added


@pytest.mark.parametrize("stat", ["t(24) = 2.5", "t(24) = -2.5", "F(1, 24) = 6.25"])
def test_paired_means_with_their_test(ledger, stat):
    # The SD of the differences is 2 × √25 / 2.5 = 4, so r = (16 + 16 - 16) / 32.
    result, by_r = ledger.calc(**MEANS, stat=stat, explain=True), ledger.calc(**MEANS, r=0.5)
    assert (result.form, result.d) == ("paired means", pytest.approx(0.5))
    assert result.g_raw_score_variance == pytest.approx(by_r.g_raw_score_variance)
    lines = {line.symbol: line.result for line in result.working}
    assert (lines["sd_diff"], lines["r"]) == ("4", "0.5")


def test_a_test_that_the_means_cannot_give(ledger, imported):
    row = MEANS | {"stat": "t(24) = 1.1"}
    with pytest.raises(InputError, match="standard errors"):
        ledger.calc(**row)
    with pytest.raises(InputError, match="opposite sign"):
        imported(row | {"stat": "t(24) = -1.1"})
    assert "used alone" in str(imported(row).notes)
    assert (ledger.show(1).form, ledger.show(1).t) == ("reported test", 1.1)


def test_a_test_beside_the_correlation_is_not_passed_over(ledger):
    with pytest.raises(InputError, match="no use for `stat`"):
        ledger.calc(**MEANS, r=0.5, stat="t(24) = 2.5")


@pytest.mark.parametrize(
    ("typed", "date"),
    [
        ("21 May 2013", "2013-05-21"),
        ("May 21, 2013", "2013-05-21"),
        ("21/05/2013", "2013-05-21"),
        ("5/21/13", "2013-05-21"),
        ("May 2013", "2013-05"),
        ("2013a", "2013"),
        ("n.d.", None),
    ],
)
def test_dates(ledger, imported, typed, date):
    imported({"lr": 3, "date": typed})
    assert ledger.show(1).date == ledger.log("e", study="t", lr=2, date=typed).date == date


@pytest.mark.parametrize("typed", ["01/02/2013", "13-05-21", "May-13", "31 February 2013"])
def test_a_date_is_never_guessed(ledger, typed):
    with pytest.raises(InputError, match="`date`"):
        ledger.log("e", study="s", lr=2, date=typed)
