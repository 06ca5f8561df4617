"""`combine`: the product of independent ratios."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import ClassVar

from evidence.errors import InputError
from evidence.ledger.base import AsOf, LedgerBase, Provenance
from evidence.ledger.synthesis.reporting import report_on
from evidence.ledger.synthesis.samples import LeftOut
from evidence.ledger.synthesis.selection import Where, parse_filters
from evidence.ledger.synthesis.sentences import product_remark
from evidence.records.base import Record
from evidence.records.fields import DEFAULT_CORRECTION, checked, parse_correction
from evidence.records.values import log_of_ratio, several


@dataclass(frozen=True, repr=False)
class Factor(Record):
    study: str | None
    log_lr: float
    cumulative_log_lr: float


@dataclass(frozen=True, repr=False)
class Combined(Record):
    """A product of `samples` ratios. `remark` is set where the pooled evidence says otherwise."""

    rows_field: ClassVar[str] = "steps"

    effect: str | None
    samples: int
    log_lr: float | None
    correction: str | None
    steps: tuple[Factor, ...]
    left_out: tuple[LeftOut, ...] = ()
    rivals: int = field(default=0, repr=False)
    remark: str | None = field(default=None, repr=False)
    correction_notes: tuple[str, ...] = field(default=(), repr=False)
    provenance: Provenance | None = field(default=None, repr=False)


class Combining(LedgerBase):
    def combine(
        self,
        effect: str | None = None,
        *,
        lr: float | str | Iterable[float | str] = (),
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Combined:
        """Multiply an effect's corrected ratios, one for each sample, or the ratios in `lr`."""
        correction, filters = parse_correction(correction), parse_filters(where)
        ratios = several(lr)
        if (effect is None) != bool(ratios):
            raise InputError("Name an effect, or give ratios with `lr`, but not both.")
        if effect is None:
            if filters or as_of is not None:
                raise InputError("Filters and `as_of` go with an effect, not with `lr`.")
            logs = [checked("lr", log_of_ratio, ratio) for ratio in ratios]
            steps = tuple(Factor(None, *pair) for pair in zip(logs, accumulate(logs), strict=True))
            return Combined(None, len(steps), steps[-1].cumulative_log_lr, None, steps)
        with self._reading(as_of) as snapshot:
            [report] = report_on(snapshot, str(effect), correction, filters, steps=True)
        steps = tuple(
            Factor(step.study, step.log_lr, step.cumulative_log_lr)
            for step in report.steps or ()
            if step.log_lr is not None and step.cumulative_log_lr is not None
        )
        left_out = tuple(item for item in report.left_out if item.from_ != "pool")
        unpooled = sum(s.estimate is None and s.log_lr is not None for s in report.steps or ())
        remark = product_remark(
            report.reading, report.log_lr, report.log_bf, unpooled, report.rivals
        )
        remark = remark and f"{remark} {report.sentence}"
        return Combined(
            report.effect,
            len(steps),
            report.log_lr,
            correction,
            steps,
            left_out,
            report.rivals,
            remark,
            report.correction_notes,
            report.provenance,
        )
