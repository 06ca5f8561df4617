"""`combine`: the product of independent ratios."""

from collections.abc import Iterable
from itertools import accumulate

from evidence.analysis.report import report_on
from evidence.errors import InputError
from evidence.records.fields import checked
from evidence.records.filters import Scope
from evidence.records.report import Combined, Factor
from evidence.records.values import log_of_ratio, several
from evidence.store.access import Store


def combine(
    store: Store, effect: str | None, lr: float | str | Iterable[float | str], scope: Scope
) -> Combined:
    ratios = several(lr)
    if (effect is None) != bool(ratios):
        raise InputError("Name an effect, or give ratios with `lr`, but not both.")
    if effect is None:
        if scope.filters or scope.as_of is not None:
            raise InputError("Filters and `as_of` go with an effect, not with `lr`.")
        logs = [checked("lr", log_of_ratio, ratio) for ratio in ratios]
        steps = tuple(Factor(None, *pair) for pair in zip(logs, accumulate(logs), strict=True))
        return Combined(None, len(steps), steps[-1].cumulative_log_lr, None, steps)
    with store.reading(scope.as_of) as snapshot:
        [report] = report_on(snapshot, str(effect), scope, steps=True).effects
    steps = tuple(
        Factor(step.study, step.log_lr, step.cumulative_log_lr)
        for step in report.steps or ()
        if step.log_lr is not None and step.cumulative_log_lr is not None
    )
    left_out = tuple(item for item in report.left_out if item.from_ != "pool")
    remark = report.product_remark and f"{report.product_remark} {report.sentence}"
    return Combined(
        report.effect,
        len(steps),
        report.log_lr,
        report.correction,
        steps,
        left_out,
        report.rivals,
        remark,
        report.correction_notes,
        report.provenance,
    )
