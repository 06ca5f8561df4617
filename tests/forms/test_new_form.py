"""A form is one declaration and one line in the catalogue."""

import io

import pytest
from python_calamine import CalamineWorkbook

from evidence.forms import comparison
from evidence.forms.catalogue import FORMS
from evidence.forms.form import Form
from evidence.web.numbers import Numbers


def _derive(given):
    n = given["n"]
    return comparison.of_t("one-sample", given["mean"] / given["se"], n - 1, n, n)


TOY = Form(
    name="mean with its SE",
    required="mean se n",
    layout="mean se | n",
    derive=_derive,
    explain=lambda sheet: comparison.explain_t(sheet, "{mean} / {se}"),
    examples={"Mean and SE": {"mean": 3, "se": 1.2, "n": 25}},
)
NUMBERS = TOY.examples["Mean and SE"]


@pytest.fixture(autouse=True)
def _listed():
    FORMS.append(TOY)
    yield
    FORMS.remove(TOY)


def test_it_is_calculated_logged_explained_and_checked(ledger):
    result = ledger.calc(**NUMBERS)
    assert (result.form, result.d) == (TOY.name, pytest.approx(0.5))
    assert result.log_lr.aicc == pytest.approx(ledger.calc(mean=3, sd=6, n=25).log_lr.aicc)
    ledger.log("e", study="s", **NUMBERS)
    lines = {line.symbol: line for line in ledger.show(1, explain=True).working}
    assert (lines["t"].filled, lines["t"].result) == ("3 / 1.2", "2.5")
    assert lines["d"].filled == "2.5 / √(25)"
    assert lines.keys() >= {"λ", "AICc", "g", "BF10"}
    assert ledger.check().ok


def test_a_page_offers_it():
    numbers = Numbers.named(TOY.name)
    assert TOY.name in numbers.choices["Other"]
    assert numbers.rows == [["mean", "se"], ["n"]]
    assert numbers.given({"mean": "3", "se": "1.2", "n": "25", "sd1": "4"}).keys() == NUMBERS.keys()


def test_the_template_has_its_example_and_import_takes_it(ledger, tmp_path):
    book = CalamineWorkbook.from_filelike(io.BytesIO(ledger.template().content))
    assert (
        "Mean and SE" in book.get_sheet_by_name("Examples", load_merged_cells=False).to_python()[-1]
    )
    (tmp_path / "a.csv").write_text("effect,study,mean,se,n\ne,s,3,1.2,25\n")
    # A lone mean beside an SE could be an estimate, so import asks unless the column is named.
    assert ledger.import_(tmp_path / "a.csv", map={"mean": "mean"}).forms == {TOY.name: 1}
