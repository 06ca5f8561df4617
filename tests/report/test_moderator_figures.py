import re

import numpy as np
import pytest

from evidence import InputError
from evidence.report import figures

RED = "red-attraction-males"


def texts(sheet):
    return [text.get_text() for text in sheet.texts]


def test_a_bubble_plot_has_every_sample_and_metafors_line(sample):
    sheet = figures.draw(sample, "bubble", RED, by="date")
    [axes], steps = sheet.axes, sample.report(RED).steps
    band, bubbles = axes.collections
    drawn = [(int(step.date), step.estimate) for step in steps]
    assert np.asarray(bubbles.get_offsets()) == pytest.approx(np.array(drawn))
    assert np.argmax(bubbles.get_sizes()) == np.argmin([step.se for step in steps])
    ends = axes.lines[-1].get_xydata()[[0, -1]]
    assert ends == pytest.approx(np.array([[2008, 0.74952], [2017, -0.04638]]), abs=1e-4)
    edge = band.get_paths()[0].vertices[:, 1]
    assert [edge.min(), edge.max()] == pytest.approx([-0.19582, 1.01491], abs=1e-4)
    assert "2010" in texts(sheet)


def test_subgroups_have_metafors_means(sample):
    shown = texts(figures.subgroups(sample.meta(RED, moderator="preregistered")))
    after = {text: shown[at + 1] for at, text in enumerate(shown) if text.startswith("Mean, ")}
    assert after == {
        "Mean, 35 samples": "0.239 [0.107, 0.370]",
        "Mean, 2 samples": "0.068 [−0.435, 0.571]",
    }


def test_each_moderator_gets_the_figure_that_suits_it(sample, run):
    meta = sample.meta(RED, moderator=["date", "continent", "published*date"])
    assert [each.title for each in figures.of_meta(meta).values()][2:] == [
        *("Bubble plot of date", "Forest plot by continent")
    ]
    for draw, name, message in [
        (figures.bubble, "continent", "numbers"),
        (figures.subgroups, "date", "slope"),
        (figures.subgroups, "published * date", "slope"),
        (figures.bubble, None, "Name one"),
    ]:
        with pytest.raises(InputError, match=message):
            draw(meta, name)
    assert "--by" in run.error(f"plot {RED} --figure bubble")


def test_a_column_has_one_number_of_decimals_and_intervals_are_explained(sample, run):
    def decimals(text):
        return {len(each) for each in re.findall(r"\.(\d+)[,\]]", text)}

    for name in ("forest", "cumulative"):
        assert len(decimals(" ".join(texts(figures.draw(sample, name, RED))))) == 1
    assert "±1.96 SE" in figures.draw(sample, "forest", RED).caption
    shown = run("calc --n1 19 --mean1 0.68 --sd1 1 --n2 19 --mean2 0.02 --sd2 1")
    assert len(decimals(shown.partition("Effect size")[2].partition("\n\n")[0])) == 1
    assert "±1.96 SE" in " ".join(shown.split())
