"""Original against replication."""

from evidence.records.notation import counted, listed, odds
from evidence.records.replication import Attempt, Prior, Replication
from evidence.report.figures.charts import Chart, Row, Section, key_entry
from evidence.report.figures.forest_rows import WALD, arrows, limits_of, wald
from evidence.report.figures.scales import Scale
from evidence.report.figures.sheet import BLUE, PALE_BLUE, Sheet, Style, house_style
from evidence.report.figures.subjects import subtitle

_MARKS = {"failure": "cross", "larger": "dot", "no clear difference": "square"}
_VERDICTS = {"failure": "Failure", "larger": "Larger", "no clear difference": "No clear difference"}


@house_style()
def replication(result: Replication) -> Sheet:
    return replication_chart(result).figure()


def replication_chart(result: Replication) -> Chart:
    prior, overall = result.prior, result.overall
    drawn: list[Prior | Attempt] = [prior, *result.studies, *([overall] if overall else [])]
    scale = Scale(prior.metric).fitting(wald(each.estimate, each.se) for each in drawn)
    rows = [_row(each.study, each, prior, scale) for each in result.studies]
    shown = {row.mark for row in rows}
    if overall and overall.samples > 1:
        rows.append(
            _row(f"Pooled, {counted(overall.samples, 'replication')}", overall, prior, scale, True)
        )
    ends = wald(prior.estimate, prior.se or 0)
    assert ends is not None
    written = scale.interval(*ends) if prior.se else scale.point(prior.estimate)
    rows.insert(0, Row(prior_name(prior), (written, "", ""), ends, "open", 0.5, always_named=True))

    ratio = "With both errors" if prior.se else "Different size"
    headers = ("Study", f"{scale.metric.shown} [95% CI]", "Direction", ratio)
    band = ends[1:] if prior.se else None
    section = Section(headers, rows, scale, limits_of(rows, *ends), prior.estimate, band)
    key: list[tuple[str, Style | str]] = [("Prior size", {"color": BLUE, "ls": (0, (2, 2))})]
    key += [("Its 95% interval", PALE_BLUE)] if band else []
    key += [key_entry(_VERDICTS[v], mark) for v, mark in _MARKS.items() if mark in shown]
    caption = (
        f"Original against replication. Each estimate with its {WALD}, under the size that "
        "it set out to find. A ratio of 10:1 favours a different size"
        + ", allowing for the error of both estimates" * bool(prior.se)
        + "; at 3:1 that is a failure to replicate, unless the estimate is larger."
    )
    what = subtitle("Original against replication", result.provenance)
    return Chart(result.effect, what, caption + arrows(section), [section], key)


def prior_name(prior: Prior) -> str:
    if len(prior.studies) > 1:
        return f"Prior: {len(prior.studies):,} original samples, pooled"
    return f"Prior: {listed(list(prior.studies))}" if prior.studies else "Prior size, as stated"


def _row(name: str, attempt: Attempt, prior: Prior, scale: Scale, pooled: bool = False) -> Row:
    ends = wald(attempt.estimate, attempt.se)
    assert ends is not None
    ratio = attempt.log_lr if prior.se is None else attempt.log_lr_both_errors
    cells = (scale.interval(*ends), attempt.direction, odds(ratio))
    if getattr(attempt, "role", None) == "original":
        return Row(f"{name} (original)", cells, ends, "open")
    return Row(name, cells, ends, "diamond" if pooled else _MARKS[attempt.verdict], 0.45)
