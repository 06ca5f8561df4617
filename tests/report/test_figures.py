import io
import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure

from evidence import InputError, Ledger
from evidence.report import figures
from evidence.report.figures.forests import forest_chart
from evidence.report.figures.grouping import by_column
from evidence.report.figures.lettering import width, wrap
from evidence.report.figures.scales import Scale
from evidence.report.figures.sheet import house_style
from tests.paths import REFERENCE
from tests.report.awkward import HOSTILE, LONG, NAMES

# The boxes of letters that no font here has are as wide as real ones.
pytestmark = pytest.mark.filterwarnings("ignore:Glyph")
OF_AN_EFFECT = ("trail", "forest", "cumulative", "funnel", "likelihood")
EFFECTS = ("k0", "k1", "k2", "k65", "k450", "huge", "wide", "counts", "ratios", "raw", HOSTILE)


def texts(sheet):
    return [text.get_text() for text in sheet.texts]


def assert_legible(sheet):
    """By matplotlib's own measure, no text touches another or leaves the page."""
    sheet.set_dpi(72)
    written = [text for text in sheet.texts if text.get_text()]
    with house_style():
        renderer = RendererSVG(*sheet.bbox.size, io.StringIO())
        boxes = np.array([text.get_window_extent(renderer).extents for text in written])
    assert (boxes[:, :2] >= 0).all()
    assert (boxes[:, 2:] <= sheet.bbox.size).all()
    # A box takes in the room for accents and descenders, which neighbouring lines may share.
    low, high = boxes[:, :2] + [0, 1], boxes[:, 2:] - [0, 1]
    touching = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
    assert [(written[a], written[b]) for a, b in np.argwhere(np.triu(touching, 1))] == []


@pytest.mark.parametrize("effect", [*EFFECTS, f"{LONG}s"], ids=lambda name: name[:8])
def test_every_figure_is_legible(awkward, effect):
    has_original = effect in ("k1", "k2", "k65", "huge", "wide", HOSTILE)
    for name in (*OF_AN_EFFECT, *["replication"] * has_original):
        assert_legible(figures.draw(awkward, name, effect))


@pytest.mark.parametrize("name", ["overview", "replication"])
def test_figures_of_the_lab_are_legible(awkward, name):
    sheet = figures.draw(awkward, name)
    assert_legible(sheet)
    assert HOSTILE in " ".join(texts(sheet))  # a wide font wraps it


def test_a_forest_of_300_names_every_study_once_even_in_pages(awkward):
    chart = forest_chart(awkward.report("k300"))
    whole, pages = chart.figure(), chart.pages()
    assert_legible(whole)
    for written in (texts(whole), [text for page in pages for text in texts(page)]):
        assert [t for t in written if " lab " in t] == [f"k300 lab {n + 1}" for n in range(300)]
    assert max(page.get_figheight() for page in pages) < 9


def test_names_stay_text_in_svg(awkward):
    root = ElementTree.fromstring(figures.svg(figures.draw(awkward, "forest", HOSTILE)))
    written = " ".join(element.text for element in root.findall(".//{*}text"))
    for name in (HOSTILE, "$1 vs $20", NAMES[1], NAMES[5], NAMES[6]):
        assert name in written
    assert not root.findall(".//{*}script")


def test_a_shortened_name_keeps_the_end_that_tells_it_apart():
    for lines in (1, 2):
        first, second = (wrap(f"{LONG} {n}", 150, lines) for n in (1, 2))
        assert first != second
        assert first[0].startswith("A preregistered")
        assert len(first) == lines
        assert max(map(width, first)) <= 150


def test_the_trail_is_the_running_product_from_even_odds(awkward):
    sheet = figures.draw(awkward, "trail", "ratios")
    [line] = [line for line in sheet.axes[0].lines if line.get_label().startswith("Multiplied")]
    assert np.exp(line.get_ydata()) == pytest.approx([1, 10, 20, 5])
    bands = [math.exp(patch.get_y()) for patch in sheet.axes[0].patches]
    assert bands == pytest.approx([1 / 10, 1 / 3])


def test_the_trail_draws_the_adjusted_factor_and_marks_the_unselected(sample):
    sample.log("precognition", study="new", estimate=0, se=0.03, metric="dz", preregistered=True)
    lines = figures.draw(sample, "trail", "precognition").axes[0].lines
    [adjusted] = [line for line in lines if line.get_label().startswith("Adjusted")]
    assert adjusted.get_ydata()[9] == pytest.approx(-0.469, abs=0.02)
    assert [x for line in lines if line.get_marker() == "D" for x in line.get_xdata()] == [10]


@pytest.mark.parametrize(
    ("by", "where", "title"),
    [
        ("unselected", "unselected=yes", "Unselected"),
        ("Continent", "continent=Asia", "continent: Asia"),
    ],
)
def test_a_grouped_forest_pools_each_group_as_its_filter_would(sample, by, where, title):
    effect = "red-attraction-males"
    sample.log(effect, study="with no size", lr=2)
    report, part = sample.report(effect), sample.report(effect, where=where)
    chart = forest_chart(report, by_column(sample, report, by))
    *rows, diamond = next(each.rows for each in chart.sections if each.headers[0] == title)
    assert [row.name for row in rows] == [step.study for step in part.steps]
    assert diamond.interval == pytest.approx((part.pooled.estimate, *part.pooled.ci))
    assert sum(not row.is_summary for each in chart.sections for row in each.rows) == 38
    assert_legible(chart.figure())


def test_the_trails_ticks_stand_at_their_ratios(awkward):
    sheet = figures.draw(awkward, "trail", "huge")
    [tick] = [text for text in sheet.texts if text.get_text() == "1e1000:1"]
    place = sheet.locate(sheet.axes[0], 0, 1000 * math.log(10))[1]
    assert (1 - tick.get_position()[1]) * sheet.height == pytest.approx(place, abs=3)


def test_a_vast_trail_enlarges_the_bands_if_any_sample_is_near_them(awkward, ledger):
    assert len(figures.draw(awkward, "trail", "k300").axes) == 2
    ledger.log("vast", study="A", estimate=1, se=0.01, metric="g")
    assert "too thin" in figures.draw(ledger, "trail", "vast").caption


def test_the_diamond_and_prediction_interval_agree_with_metafor(sample):
    fit = json.loads((REFERENCE / "metafor.json").read_text())["red-attraction-males"]["REML"]
    *_, diamond, bar = forest_chart(sample.report("red-attraction-males")).sections[0].rows
    half = 1.959964 * math.sqrt(fit["tau2"] + fit["se"] ** 2)
    assert diamond.interval[0] == pytest.approx(fit["estimate"], abs=1e-5)
    assert diamond.interval[2] - fit["estimate"] == pytest.approx(1.959964 * fit["se"], abs=1e-5)
    assert bar.interval[1:] == pytest.approx(fit["estimate"] + half * np.array([-1, 1]), abs=1e-5)


def test_one_wide_interval_gets_arrows_and_does_not_flatten_the_rest(awkward):
    sheet = figures.draw(awkward, "forest", "wide")
    assert np.ptp(sheet.axes[0].get_xlim()) < 3
    lines = [line for axes in sheet.axes for line in axes.lines]
    assert [line.get_marker() for line in lines if len(line.get_xdata()) == 1] == ["<", ">"]
    assert any(text.startswith("40") and "[−1" in text for text in texts(sheet))
    assert "1 sample too imprecise" in figures.draw(awkward, "funnel", "wide").caption


@pytest.mark.parametrize(
    ("metric", "back"), [("g", float), ("z", math.tanh), ("log-odds", math.exp)]
)
@pytest.mark.parametrize("limits", [(-0.01, 0.02), (-0.4, 0.9), (-3, 4), (-0.2, 9)])
def test_a_ticks_label_is_the_size_at_its_place(metric, back, limits):
    ticks = Scale(metric).ticks(limits, 200)
    assert len(ticks) > 1
    labels = [float(text.replace("−", "-").replace(",", "")) for _, text in ticks]
    assert labels == pytest.approx([back(at) for at, _ in ticks])


def test_the_likelihood_curve_holds_the_papers_ratios(sample):
    """Glover & Dixon's table 4: 1.749 for the best size over none, and 17.65 over 4 words."""
    curves = sample.curves("typeface", prior=4)
    heights = np.interp([0, 4], curves.joint.sizes, curves.joint.likelihoods)
    assert 1 / heights == pytest.approx([1.74919, 17.6536], rel=5e-3)
    assert "10.1 : 1 for no effect" in figures.likelihood(curves).caption


def test_the_joint_curve_agrees_with_replicate(sample):
    curves, overall = sample.curves("brain-image"), sample.replicate("brain-image").overall
    assert curves.log_lr_prior_vs_null == pytest.approx(overall.log_lr_prior_vs_null)
    assert (curves.joint.samples, curves.originals.samples, len(curves.each)) == (10, 2, 10)


def test_the_joint_curve_of_estimates_is_normal_and_counts_a_sample_once(ledger):
    ledger.log("x", study="A", outcome="first", estimate=0.1, se=0.1, metric="g")
    ledger.log("x", study="A", outcome="second", estimate=0.3, se=0.1, metric="g")
    ledger.log("x", study="B", estimate=0.6, se=0.1, metric="g")
    ledger.effect("x", smallest_d=0.2)
    curves = ledger.curves("x")
    expected = np.exp(-((np.array(curves.joint.sizes) - 0.4) ** 2) / 0.01)
    assert curves.joint.likelihoods == pytest.approx(expected)
    assert "Smallest size of interest, 0.2" in texts(figures.likelihood(curves))


def test_means_are_drawn_with_each_models_fit():
    result = Ledger.calc(means="10, 20, 60", ns=10, mse=35, model2="-1, 0, 1")
    sheet = figures.means(result)
    assert_legible(sheet)
    for axes, fit in zip(sheet.axes, ([30, 30, 30], [5, 30, 55]), strict=True):
        assert axes.lines[0].get_ydata() == pytest.approx(fit)
        assert axes.lines[1].get_ydata() == pytest.approx([10, 20, 60])


def test_the_trail_in_the_docs_is_todays(sample):
    root = ElementTree.parse(REFERENCE.parents[1] / "docs" / "trail.svg")
    written = {element.text for element in root.findall(".//{*}text")}
    verdicts = {t for t in texts(figures.draw(sample, "trail", "brain-image")) if " : 1 " in t}
    assert len(verdicts) == 3
    assert verdicts <= written


def test_a_filtered_figure_says_so(sample):
    sheet = figures.draw(sample, "trail", "red-attraction-males", where="preregistered=yes")
    assert any(text.endswith("only preregistered=yes") for text in texts(sheet))


def test_a_lab_report_needs_its_steps_for_a_trail(sample):
    with pytest.raises(InputError, match="steps"):
        figures.trail(sample.report().effects[0])


def test_threads_draw_the_same_file_and_leave_matplotlibs_settings_alone(sample):
    report, before = sample.report("typeface"), mpl.rcParams["svg.fonttype"]
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(lambda _: figures.svg(figures.trail(report)), range(4)))
    assert len(files) == 1
    assert mpl.rcParams["svg.fonttype"] == before
    assert isinstance(figures.trail(report), Figure)


@pytest.mark.parametrize(
    ("name", "start"), [("a.svg", b"<?xml"), ("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF")]
)
def test_plot_takes_the_format_from_the_name(sample, run, name, start):
    assert run.json("plot typeface --output", name)["path"] == name
    assert Path(name).read_bytes().startswith(start)


def test_plot_names_its_own_file_safely(ledger, run):
    ledger.log("../a/b", study="A", n1=9, mean1=2, sd1=1, n2=9, mean2=1, sd2=1)
    assert "Wrote a-b-trail.svg" in run("plot ../a/b")
    assert "Wrote overview.svg" in run("plot")
    run("plot ../a/b --figure means --no-title")
    assert "../a/b" not in Path("a-b-means.svg").read_text()


def test_plot_says_when_no_font_has_a_letter(ledger, run):
    ledger.log("x \U0010fffd", study="A", lr=3)
    assert "drawn as boxes" in run("plot --output a.pdf")
    assert "drawn as boxes" not in run("plot --output a.svg")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plot typeface --figure forrest", 'Did you mean "forest"'),
        ("plot typeface --output a.jpg", ".svg, .png or .pdf"),
        ("plot typeface --output evidence.db --overwrite", ".svg, .png or .pdf"),
        ("plot typeface --output missing/a.svg", "Cannot write"),
        ("plot --figure funnel", "shows one effect"),
        ("plot typeface --figure overview", "Leave out"),
        ("plot typeface --prior 4", "likelihood and replication"),
        ("plot typeface --figure replication", "no original"),
        ("plot brain-image --figure means", "one of the 12 results"),
        ("plot brain-image --by meduim", 'Did you mean "medium"'),
        ("plot red-attraction-males --by study", "at most 20"),
        ("plot typeface --figure funnel --by lab", "for the forest"),
        ("plot typeface --result 1", "--result"),
        ("plot --result one", "must be a number"),
        ("plot conscientiousness-adherence --result 13", "no condition means"),
    ],
)
def test_plot_refuses_clearly(sample, run, line, message):
    assert message in run.error(line)
    assert [path.name for path in Path().iterdir()] == ["evidence.db"]
