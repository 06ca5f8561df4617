"""Figures and documents claim no more than was computed."""

import numpy as np
import pytest

from evidence.report import figures, text
from evidence.report.views import view
from tests.documents import html_file

RIVALS = {"sse1": 100, "sse2": 60, "k1": 3, "k2": 3, "n": 40}


def lettered(sheet):
    return [each.get_text() for each in sheet.findobj(lambda part: hasattr(part, "get_text"))]


@pytest.mark.parametrize("name", ["trail", "overview"])
def test_a_figure_of_rival_models_names_no_effect(ledger, name):
    ledger.log("x", study="A", **RIVALS)
    words = lettered(figures.draw(ledger, name, "x" if name == "trail" else None))
    assert any(word.startswith("model 2") for word in words)
    assert not {"effect", "effect *", "For an effect →"} & set(words)


def test_a_change_of_reading_among_rivals_names_the_model(ledger):
    ledger.log("x", study="A", **RIVALS | {"sse2": 99})
    ledger.log("x", study="B", **RIVALS)
    assert "to “model 2”" in text.render(view(ledger.since(1)), 200)


def test_the_trail_has_no_bayes_factor_before_there_is_one(ledger):
    ledger.log("x", study="A", lr=500)
    ledger.log("x", study="B", r=0.01, n=400)
    sheet = figures.draw(ledger, "trail", "x")
    [line] = [
        x for axes in sheet.axes for x in axes.lines if x.get_label() == "Pooled Bayes factor"
    ]
    assert list(np.isnan(line.get_ydata())) == [False, True, False]
    assert "only 1 of the 2 samples" in sheet.caption


def test_a_filtered_document_says_so_first_and_under_each_figure(ledger):
    ledger.log("x", study="A", lab="L", r=0.3, n=50)
    page, said = html_file(ledger, "x", where="lab=L"), "Only results with lab=L are included."
    assert page.index(said) < page.index("<h1>")
    assert page.count(f"{said}</figcaption>") == page.count("<figure>") > 0


def test_the_terminal_still_names_the_commands(ledger):
    ledger.log("x", study="A", estimate=12, se=3, metric="raw")
    printed = text.render(view(ledger.report("x")), 400)
    assert "evidence effect --unit" in printed
    assert "--as-of 1" in printed
