import pytest

from evidence.report.blocks import Prose
from evidence.report.documents.apa_meta import paragraphs
from evidence.report.documents.references import REFERENCES

RED = "red-attraction-males"


def manuscript(ledger, effect, **options):
    """The paragraphs of the method and of the results, and the references."""
    meta, sections = ledger.meta(effect, **options), []
    for block in paragraphs(meta, ledger.report(effect), ledger.list(effect).results):
        if isinstance(block, Prose):
            sections[-1].append("".join(block.spans))
        else:
            sections.append([])
    return sections


_OPTIONAL = {
    *("DerSimonian & Laird, 1986", "Paule & Mandel, 1982", "Viechtbauer, 2005", "Tipton, 2015"),
    *("Knapp & Hartung, 2003", "Konstantopoulos, 2011", "Pustejovsky & Tipton, 2022"),
    *("Viechtbauer, 2007", "Hurvich & Tsai, 1989"),
}


@pytest.mark.parametrize(
    ("options", "cited"),
    [
        ({}, {"Viechtbauer, 2005", "Viechtbauer, 2007"}),
        ({"method": "common", "moderator": "date"}, {"Hurvich & Tsai, 1989"}),
        (
            {"method": "dl", "knapp_hartung": True},
            {"DerSimonian & Laird, 1986", "Knapp & Hartung, 2003", "Viechtbauer, 2007"},
        ),
        (
            {"cluster": "continent", "robust": True, "moderator": "date"},
            {"Viechtbauer, 2005", "Konstantopoulos, 2011", "Tipton, 2015"},
        ),
    ],
)
def test_the_method_cites_what_was_used_and_nothing_else(sample, options, cited):
    method, _, references = manuscript(sample, RED, **options)
    in_text = [citation for citation in REFERENCES if citation in " ".join(method)]
    assert set(in_text) & _OPTIONAL == cited
    assert references == sorted(REFERENCES[each].replace("*", "") for each in in_text)


def test_disagreements_come_first_and_the_numbers_are_metafors(sample):
    _, (first, pooled, date, bias, _), _ = manuscript(sample, RED, moderator="date")
    assert first.startswith("The analyses did not all agree.")
    assert "“no effect” with only preregistered studies" in first
    assert "the selection model, PET-PEESE and trim and fill included it" in first
    assert "g = 0.23, 95% CI [0.10, 0.35], z = 3.55, p < .001" in pooled
    assert "Q(36) = 73.71, p < .001, I² = 52%, τ = 0.27, 95% CI [0.16, 0.46]" in pooled
    assert "QM(1) = 18.70" in date
    assert "b = −0.088, 95% CI [−0.129, −0.048]" in date
    assert "t(35) = 1.69, p = .099" in bias
    assert "added 6 samples on the left, giving g = 0.13, 95% CI [−0.02, 0.27]" in bias


def test_what_could_not_be_computed_is_not_claimed(awkward):
    method, results, _ = map(" ".join, manuscript(awkward, "k1"))
    assert not any(word in method for word in ("Egger", "Vevea", "were pooled", "again"))
    assert "could not be tested" in results
    assert "could not be fitted" in results
    assert "agree" not in " ".join(manuscript(awkward, "huge")[1])


def test_a_proportion_has_no_test_and_no_reading(ledger):
    for at, events in enumerate([12, 30, 22, 9]):
        ledger.log("p", f"S{at}", events=events, n=60 + 10 * at)
    text = " ".join(map(" ".join, manuscript(ledger, "p")))
    assert "The pooled proportion was" in text
    assert not any(word in text for word in ("Bayes", "Egger", "z =", "selection", "read"))


def test_robust_tests_that_rest_on_one_cluster_are_withheld(ledger):
    for at, kind in enumerate("aaabbbc"):
        about = {"kind": f"*{kind}*", "Akaike, 1974": at % 3}
        ledger.log("e", f"S{at}", estimate=at**2 % 5 / 9, se=0.2, metric="g", moderators=about)
    options = {"robust": True, "moderator": ["kind", "Akaike, 1974"], "together": True}
    _, results, references = manuscript(ledger, "e", **options)
    [kind] = [each for each in results if each.startswith("For the moderator “kind”")]
    assert "not reported" in kind
    assert "CI" not in kind
    assert not any(each.startswith("Akaike") for each in references)


def test_the_doubts_of_a_small_analysis_reach_the_manuscript(awkward):
    assert "narrower than a Wald" in " ".join(manuscript(awkward, "k2", knapp_hartung=True)[1])
    assert "AICc leans hard" in " ".join(manuscript(awkward, "wide", moderator="date")[1])
