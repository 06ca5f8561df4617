"""The sections of `meta` on selective reporting and small-study effects."""

from evidence.analysis.sentences import basis_phrase
from evidence.records.meta import AccountWeight, Meta, SelectionModel
from evidence.records.metrics import METRICS
from evidence.records.notation import counted, favouring, interval, number, p_phrase, percent
from evidence.report.blocks import Block, Facts, Heading, Paragraph, facts, table

NO_FIT = {
    "too-few": "it needs at least 3 samples",
    "all-significant": "every sample is significant in one direction, so none shows how often "
    "other results are reported",
    "none-significant": "no sample is significant in the pooled direction",
    "no-maximum": "its likelihood has no maximum for these samples",
}


def selective_reporting(meta: Meta) -> list[Block]:
    if meta.selection is None:
        return []
    return [*_adjusted(meta), Heading("Selection model"), *_selection(meta, meta.selection)]


def _adjusted(meta: Meta) -> list[Block]:
    adjusted, pooled, alone = meta.adjusted, meta.sensitivity[0].pooled, meta.unselected
    if not (adjusted and pooled):
        return []
    heading = Heading("Allowing for selective reporting")
    if not adjusted.exposed:
        text = (
            "Every sample is unselected, so there is nothing to allow for. The adjusted Bayes "
            f"factor is the face-value one: {favouring(adjusted.log_bf)}."
        )
        return [heading, Paragraph(text)]
    size = METRICS[pooled.metric].phrase(adjusted.estimate, *adjusted.ci)
    unselected = None
    if alone and alone.pooled:
        unselected = f"{basis_phrase(alone.pooled, alone.samples)}; pooled Bayes factor "
        unselected += f"{favouring(alone.log_bf)}; reads “{alone.reading}”"
    rows = [
        (_account(each), f"{100 * each.prior:g}%", percent(each.weight)) for each in meta.accounts
    ]
    return [
        heading,
        facts(
            ("Open to selection", f"{adjusted.exposed:,} of {counted(pooled.samples, 'sample')}"),
            ("Face-value Bayes factor", favouring(adjusted.log_bf_face)),
            ("Adjusted Bayes factor", favouring(adjusted.log_bf)),
            ("Bayes factor for bias", favouring(adjusted.log_bf_bias, "bias", "no bias")),
            ("Adjusted size", f"{size} if there is an effect, so this interval is no test"),
            ("Unselected samples alone", unselected),
        ),
        table([("Account", "l"), ("Prior", "r"), ("Weight", "r")], rows, "Accounts of reporting"),
        Paragraph(
            "A weight is an account's probability given the results. Under selection, the two "
            "shares are how often a result is reported, relative to a significant one, if it is "
            "not significant and if it has the other sign.",
            "note",
        ),
    ]


def _account(account: AccountWeight) -> str:
    if account.kind == "selection":
        return f"Selection: {percent(account.not_significant)} and {percent(account.opposite)}"
    return f"Inflation by {account.inflation:g} SE" if account.inflation else "Nothing is selected"


def _selection(meta: Meta, fit: SelectionModel) -> list[Block]:
    if fit.problem:
        return [Paragraph(f"It cannot be fitted: {NO_FIT[fit.problem]}.")]
    assert fit.estimate is not None
    assert fit.ci
    size = METRICS[meta.pooled.metric].phrase(fit.estimate, *fit.ci)
    weight = (
        f"{number(fit.weight, 3)} (SE {number(fit.weight_se, 3)}): how often other results are "
        f"reported, relative to significant {fit.side} ones"
    )
    ratio = favouring(fit.log_lr, "unequal weights", "no selection")
    note = "Three parameters, by maximum likelihood. Every sample is taken as open to selection."
    note += f" {fit.caution}" if fit.caution else ""
    return [
        facts(
            ("Significant", f"{fit.significant:,} of {counted(fit.samples, 'sample')}"),
            ("Estimate", f"{size}, {p_phrase(fit.p or 0)}; τ² = {number(fit.tau2, 3)}"),
            ("Weight", weight),
            ("Test of equal weights", f"χ²(1) = {fit.lrt:.2f}, {p_phrase(fit.lrt_p or 0)}"),
            ("Likelihood ratio", f"{ratio} (AIC)"),
        ),
        Paragraph(note, "note"),
    ]


def small_studies(meta: Meta) -> list[Block]:
    found = meta.small_studies
    egger, filled, lines = found.egger, found.trim_and_fill, []
    if egger and filled:
        added = f"{counted(filled.filled, 'sample')} added on the {filled.side}"
        added = added if filled.filled else "nothing added"
        lines = [
            ("Egger's test", f"t({egger.df}) = {egger.t:.2f}, {p_phrase(egger.p)}"),
            ("Trim and fill", f"{interval(filled.estimate, *filled.ci)}, with {added}"),
        ]
    for term in filter(None, (found.pet, found.peese)):
        chosen = ", which PET-PEESE picks" * (term == found.pet_peese)
        lines.append((term.name, interval(term.estimate, *term.ci) + chosen))
    return [
        Heading("Small-study effects"),
        Paragraph(found.conclusion),
        *([Facts(lines)] if lines else []),
    ]
