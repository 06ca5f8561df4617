import re

import pytest

from evidence.report.blocks import Italic, Prose
from evidence.report.documents import apa, apa_style
from evidence.report.documents.apa_style import estimate, say
from tests.report.awkward import HOSTILE


def written(ledger, effect, replicate=False, **options):
    """The method, the results and the references."""
    replication = ledger.replicate(effect, **options) if replicate else None
    results = ledger.list(effect, **options).results
    blocks = apa.paragraphs(ledger.report(effect, **options), results, replication)
    method, found, *references = ("".join(b.spans) for b in blocks if isinstance(b, Prose))
    cited = set(re.findall(r"([A-Z]\w+)(?: & \w+| et al\.)?, (\d{4})\)", method))
    listed = [re.match(r"(\w+),.*?\((\d{4})\)", entry).groups() for entry in references]
    assert listed == sorted(cited)
    return method, found


def test_correlations_are_reported_as_metafor_gives_them(sample):
    """Molloy et al. (2014), by REML: z = 0.1499, τ² = 0.0081, I² = 61.7%, Q = 38.16."""
    method, found = written(sample, "conscientiousness-adherence")
    assert "r = .15, 95% CI [.09, .21]" in found
    assert "τ = 0.090 on Fisher's z scale, I² = 62%, Q(15) = 38.16, p < .001" in found
    assert "halved for Fisher's z" in method
    assert "Hedges" not in method
    assert "replicat" not in method + found


def test_replication_is_described_where_there_is_an_original(sample):
    method, found = written(sample, "brain-image", replicate=True)
    assert "pooled original estimate" in method
    assert "12 independent samples (N = 2,079)" in found
    assert "absence of an effect, pooled BF01 = 4.37" in found
    assert "The original effect was not found in replication. The original estimate" in found
    assert "no clear evidence that they differ, λ = 1.93" in found


def test_one_study_is_not_said_to_be_pooled_or_multiplied(sample):
    method, found = written(sample, "typeface", correction="bic")
    assert "BIC (Schwarz, 1978)" in method
    assert not re.search("AIC|maximum likelihood|multiplied", method)
    # 1/0.276571, from the paper's table 4.
    assert "λ = 3.62 in favour of no effect" in found
    assert not re.search("pooled|Heterogeneity", found)


def test_published_ratios_claim_no_correction_and_no_pooling(awkward):
    method, found = written(awkward, "ratios")
    assert "3 published likelihood ratios were used as reported" in method
    assert not re.search("AIC|Bayes|Effect sizes", method)
    assert "λ = 5.00 in favour of an effect" in found
    assert "N =" not in found


def test_what_could_not_be_computed_is_said(awkward):
    method, found = written(awkward, "raw")
    assert "No Bayes factor was computed" in method
    assert "AIC (Akaike, 1974) was used" in method
    assert "difference in the 3 samples with a comparable effect size" in found


def test_conversions_shared_samples_filters_and_retractions_are_declared(ledger):
    ledger.log("x", study="A", lab="L", outcome="one", r=0.3, n=50)
    ledger.log("x", study="A", lab="L", outcome="two", r=0.2, n=50)
    ledger.log("x", study="B", lab="L", stat="t(38) = 2", design="between")
    ledger.log("x", study="C", lab="L", events1=9, n1=20, events2=4, n2=20)
    ledger.retract("C", reason="a test")
    method, found = written(ledger, "x", where="lab=L")
    assert "only results with lab=L" in method
    assert "shared the weight of one" in method
    assert "correlations (Borenstein et al., 2009) were converted" in method
    assert not re.search(r"odds|\bcounts", method)
    assert "2 independent samples (N = 90)" in found
    assert "1 retracted result" in found


def test_a_name_is_never_read_as_our_own_markup(awkward):
    assert HOSTILE in written(awkward, HOSTILE)[0]
    spans = say("*g* for {}", "*a* _b_ {}")
    assert spans == ["g", " for ", "*a* _b_ {}"]
    assert [isinstance(span, Italic) for span in spans] == [True, False, False]


@pytest.mark.parametrize(
    ("metric", "values", "text"),
    [
        ("g", (-0.3, -0.5, -0.1), "*g* = −0.30, 95% CI [−0.50, −0.10]"),
        ("z", (-0.5493, -1.0986, 0.1003), "*r* = −.50, 95% CI [−.80, .10]"),
        ("log-odds", (0.6931, 0, 2302.59), "*OR* = 2.00, 95% CI [1.00, 1.0 × 10¹⁰⁰⁰]"),
    ],
)
def test_estimates_follow_apa_style(metric, values, text):
    assert estimate(metric, *values) == text


def test_rival_models_are_not_called_an_effect(ledger):
    for study, sse2 in (("A", 80), ("B", 90)):
        ledger.log("x", study=study, sse1=100, sse2=sse2, k1=3, k2=3, n=40)
    method, found = written(ledger, "x")
    assert "two rival models" in method
    # (100/80 × 100/90) to the power 40/2.
    assert "λ = 713 in favour of model 2" in found
    assert "favour of an effect" not in found


def test_a_bayes_factor_of_some_samples_says_so(ledger):
    ledger.log("x", study="A", lr=500)
    ledger.log("x", study="B", estimate=0.05, se=0.1, metric="g")
    method, found = written(ledger, "x")
    assert (
        "absence of an effect in the one sample with a comparable effect size, face-value BF01"
        in found
    )
    assert "AICc" not in method


def test_the_smallest_size_has_its_scale_its_samples_and_its_method(ledger):
    ledger.log("x", study="A", n1=20, n2=20, mean1=5, mean2=4, sd1=3, sd2=3)
    ledger.log("x", study="B", stat="t(38) = 2", design="between")
    ledger.effect("x", smallest=4)
    method, found = written(ledger, "x")
    assert "smallest effect of interest" in method
    assert re.search("a raw difference of 4, .* in the 1 sample on that scale", found)


def test_a_filter_is_not_claimed_for_the_original(sample):
    method, _ = written(sample, "brain-image", replicate=True, where="role=replication")
    assert "did not apply to the original" in method


@pytest.mark.parametrize(
    ("metric", "values", "ends"),
    [
        # tanh of these is 0.9995, 0.9640 and 0.999993.
        ("z", (4.1469, 2.0, 6.2938), [".999500", ".964028", ".999993"]),
        ("log-odds", (0.002, 0.001, 0.003), ["1.002", "1.001", "1.003"]),
        ("log-odds", (0.5, 0.002, 0.998), ["1.649", "1.002", "2.713"]),
    ],
)
def test_rounding_makes_no_size_perfect_or_null(metric, values, ends):
    assert apa_style.ends(metric, *values) == ends


def test_a_log_ratio_is_reported_as_a_ratio(ledger):
    ledger.log("e", study="A", estimate=-0.6931, se=0.2, metric="log-ratio")
    method, found = written(ledger, "e")
    assert "log ratios, and are reported as ratios" in method
    assert "The ratio was 0.50, 95% CI [0.34, 0.74]" in found
