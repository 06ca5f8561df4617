"""The fitted models in the view of `meta`: the pooled estimate, its levels and the moderators."""

import math

from evidence.records.fields import CORRECTIONS
from evidence.records.meta import JointTest, LevelVariance, Meta, Moderator, Term
from evidence.records.metrics import METRICS, written_as
from evidence.records.notation import (
    bracketed,
    counted,
    favouring,
    interval,
    intervals,
    listed,
    number,
    p_phrase,
    size,
)
from evidence.report import parts
from evidence.report.blocks import Block, Heading, Paragraph, facts, table

_METHODS = {
    "reml": "REML",
    "ml": "maximum likelihood",
    "dl": "DerSimonian-Laird",
    "pm": "Paule-Mandel",
}
_INTERVALS = {"wald": "Wald", "knapp-hartung": "Knapp-Hartung", "robust": "cluster-robust (CR2)"}
_MOST_NAMES = 12


def summary(meta: Meta) -> list[Block]:
    pooled, spread, back = meta.pooled, meta.heterogeneity, meta.back_transformed
    counts = [counted(meta.clusters, "cluster")] if meta.clusters else []
    counts += [counted(pooled.samples, "sample")]
    counts += [counted(meta.results, "result")] * (meta.results > pooled.samples)
    counts += [counted(meta.participants, "participant")] if meta.participants else []
    test = f"SE = {number(pooled.se, 3)}, {_statistic(meta.df)} = {pooled.estimate / pooled.se:.2f}"
    tau2 = pooled.tau2 or 0
    tau_text = tau2_text = i2_text = None
    if pooled.samples > 1:
        i2_text = f"{pooled.i2:.0f}%"
        if meta.method != "common":
            tau_text, tau2_text = size(math.sqrt(tau2), pooled.se), number(tau2, 3)
    if spread and spread.tau2_ci and spread.i2_ci:
        low, high = spread.tau2_ci
        tau_text = interval(math.sqrt(tau2), math.sqrt(low), math.sqrt(high))
        tau2_text = _precisely(tau2, spread.tau2_ci)
        i2_text = f"{i2_text} [{spread.i2_ci[0]:.0f}%, {spread.i2_ci[1]:.0f}%]"
    true = "true effect" if meta.has_null else "true value"
    new = f"a new sample's {true}" if meta.rho is None else f"a {true} in a new sample"
    new += " from a new cluster" * ((meta.clusters or 0) > 1)
    prediction = meta.prediction and f"{_range(meta.prediction)} for {new}"
    if back and back.prediction:
        prediction = f"{prediction}; as {back.metric}, {_range(back.prediction)}"
    main = facts(
        ("Evidence", ", ".join(counts)),
        ("Model", model_phrase(meta)),
        (
            "Pooled estimate",
            f"{METRICS[pooled.metric].name} = {interval(pooled.estimate, *pooled.ci)}",
        ),
        (
            "Back-transformed",
            back
            and f"{back.metric} = {bracketed(written_as(back.metric, back.estimate, *back.ci))}",
        ),
        ("Test", None if meta.p is None else f"{test}, {p_phrase(meta.p)}"),
        ("ρ", _rho(meta)),
        ("Prediction", prediction),
        ("τ", tau_text and f"{tau_text}; τ² = {tau2_text}{' in all' * bool(meta.variances)}"),
        ("I²", i2_text),
        ("Q", spread and f"Q({spread.q_df}) = {pooled.q:.2f}, {p_phrase(spread.q_p)}"),
    )
    return [main, *_variances(meta)]


def model_phrase(meta: Meta) -> str:
    levels = [_level_name(meta, each) for each in meta.variances if each.variance is not None]
    effects = "random effects" + f" for {listed(levels)}" * bool(levels)
    model = f"{effects} ({_METHODS[meta.method]})" if meta.method in _METHODS else None
    clustered = f" by {meta.cluster or 'sample'}" * meta.robust
    return f"{model or 'one common effect'}, 95% {_INTERVALS[meta.interval]} intervals{clustered}"


def _rho(meta: Meta) -> str | None:
    if meta.rho is None:
        return None
    others = [f"{interval(at.estimate, *at.ci)} at {at.rho:g}" for at in meta.other_rhos]
    return (
        f"{meta.rho:g}, assumed between the sampling errors of one sample. The estimate would be "
        f"{listed(others)}"
    )


def _level_name(meta: Meta, each: LevelVariance) -> str:
    return meta.cluster if each.level == "cluster" and meta.cluster else each.level


def _variances(meta: Meta) -> list[Block]:
    if not meta.variances:
        return []
    rows: list[tuple[object, ...]] = []
    for each in meta.variances:
        cells: tuple[str, ...] = ("not estimable", "", "")
        if each.variance is not None and each.ci:
            sd = interval(math.sqrt(each.variance), math.sqrt(each.ci[0]), math.sqrt(each.ci[1]))
            cells = (_precisely(each.variance, each.ci), sd, f"{each.i2:.0f}%")
        rows.append((_level_name(meta, each), each.units, *cells))
    note = "How much true effects vary at each level, within the level above. Intervals are 95%, "
    note += "by profile likelihood."
    if any(each.variance is None for each in meta.variances):
        note += " A level is not estimable if it has one unit, or as many as the level below."
    columns = [("Level", "l"), *((header, "r") for header in ("Units", "Variance", "SD", "I²"))]
    return [table(columns, rows, "Variance at each level"), Paragraph(note, "note")]


def moderator(meta: Meta, found: Moderator) -> list[Block]:
    name, slope = found.name, found.coefficients[-1]
    noun = "interaction" if found.kind == "interaction" else "moderator"
    ratio = favouring(found.log_lr, f"the {noun}", f"no {noun}")
    left = f"I² = {found.i2:.0f}%"
    if meta.method != "common":
        left = f"τ = {size(math.sqrt(found.tau2), meta.pooled.se)}, {left}"
    if found.r2 is not None:
        left += f"; it removes {found.r2:.0f}% of τ²"
    variances = [
        f"{_level_name(meta, each)} {number(each.variance, 3)}"
        for each in found.variances
        if each.variance is not None
    ]
    per = f"{_precisely(slope.estimate, slope.ci)} per {'year' if name == 'date' else 'unit'}"
    missing = list(found.missing[:_MOST_NAMES])
    if more := len(found.missing) - len(missing):
        missing.append(f"{more:,} more, which the JSON names")
    means = intervals([(level.estimate, *level.ci) for level in found.levels])
    levels = [
        (level.name, level.samples, level.results, mean)
        for level, mean in zip(found.levels, means, strict=True)
    ]
    headers = ("Samples", "Results", METRICS[meta.pooled.metric].name)
    too_few = f"too few {'clusters' if meta.cluster else 'samples'}"
    return [
        Heading(f"{noun.capitalize()}: {name}"),
        facts(
            ("Evidence", counted(found.samples, "sample")),
            ("Adjusted for", listed(list(found.adjusted_for)) or None),
            (
                "Likelihood ratio",
                None if found.log_lr is None else f"{ratio} ({CORRECTIONS[meta.correction]})",
            ),
            ("Test", _joint(found.test) if found.test else too_few),
            ("Slope", per if found.kind == "continuous" else None),
            ("Left over", left),
            ("Variances", ", ".join(variances) or None),
            ("No value, left out", "; ".join(missing) or None),
        ),
        table([(name, "l"), *((header, "r") for header in headers)], levels, f"Means by {name}"),
        table(
            [("Coefficient", "l"), *((header, "r") for header in ("Estimate", "SE", "df", "p"))],
            [
                _coefficient(term, min(t.se for t in found.coefficients))
                for term in found.coefficients
            ],
            f"Coefficients of {name}",
        ),
        *parts.notes(*found.remarks),
    ]


def _coefficient(term: Term, least_se: float) -> tuple[str | None, ...]:
    """With the decimals that give the table's smallest SE two digits."""
    p = p_phrase(term.p).removeprefix("p ").removeprefix("= ")
    df = None if term.df is None else degrees(term.df)
    estimate, low, high, se = (size(x, least_se / 20) for x in (term.estimate, *term.ci, term.se))
    return term.name, f"{estimate} [{low}, {high}]", se, df, p


def _joint(test: JointTest) -> str:
    name = f"χ²({test.df1})" if test.df2 is None else f"F({test.df1}, {degrees(test.df2)})"
    return f"{name} = {test.statistic:.2f}, {p_phrase(test.p)}"


def _statistic(df: float | None) -> str:
    return "z" if df is None else f"t({degrees(df)})"


def degrees(df: float) -> str:
    return number(round(df, 1), 6)


def _precisely(value: float, ends: tuple[float, float]) -> str:
    return f"{number(value, 3)} [{number(ends[0], 3)}, {number(ends[1], 3)}]"


def _range(ends: tuple[float, float]) -> str:
    low, high = (size(end, (ends[1] - ends[0]) / 4) for end in ends)
    return f"[{low}, {high}]"
