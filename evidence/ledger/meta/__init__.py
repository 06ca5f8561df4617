"""`meta`: a full meta-analysis of one effect.

Every command imports this module, so the analyses themselves load only when they are asked for.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from evidence.ledger.base import AsOf, LedgerBase, Provenance
from evidence.ledger.synthesis.holdings import read_effects, read_holdings
from evidence.ledger.synthesis.selection import Where, parse_filters
from evidence.records.base import Record, Rows
from evidence.records.fields import DEFAULT_CORRECTION, parse_correction

if TYPE_CHECKING:
    from evidence.ledger.meta.diagnostics import SampleInfluence, SmallStudies
    from evidence.ledger.meta.estimates import BackTransformed, Heterogeneity
    from evidence.ledger.meta.moderators import Moderator
    from evidence.ledger.meta.ratios import BayesFactors, PooledRatio
    from evidence.ledger.meta.sensitivity import Variant
    from evidence.ledger.synthesis.reporting import PooledEstimate
    from evidence.ledger.synthesis.samples import LeftOut


@dataclass(frozen=True, repr=False)
class Meta(Record):
    """A meta-analysis. `reading`, `log_lr` (the product) and `log_bf` are those of `report`.

    `interval` is "wald", "knapp-hartung" or "robust"; `df` and `p` go with it.
    """

    rows_field: ClassVar[str] = "influence"

    effect: str
    reading: str
    sentence: str = field(repr=False)
    remarks: tuple[str, ...] = field(repr=False)
    method: str
    interval: str
    results: int = field(repr=False)
    participants: int | None = field(repr=False)
    pooled: PooledEstimate
    df: float | None = field(repr=False)
    p: float = field(repr=False)
    heterogeneity: Heterogeneity | None = field(repr=False)
    prediction: tuple[float, float] | None
    back_transformed: BackTransformed | None
    correction: str = field(repr=False)
    log_lr: float | None
    shared_effect: PooledRatio = field(repr=False)
    varying_effect: PooledRatio | None = field(repr=False)
    log_bf: float | None
    bayes: BayesFactors | None = field(repr=False)
    moderators: tuple[Moderator, ...]
    sensitivity: tuple[Variant, ...]
    small_studies: SmallStudies = field(repr=False)
    influence: Rows[SampleInfluence]
    left_out: tuple[LeftOut, ...]
    provenance: Provenance = field(repr=False)


class Analysing(LedgerBase):
    def meta(
        self,
        effect: str,
        *,
        method: str = "reml",
        knapp_hartung: bool = False,
        robust: bool = False,
        raw: bool = False,
        moderator: str | Sequence[str] = (),
        factor: str | Sequence[str] = (),
        together: bool = False,
        prior_scale: float | str | Sequence[float | str] = (),
        correction: str = DEFAULT_CORRECTION,
        where: Where = None,
        as_of: AsOf = None,
    ) -> Meta:
        """Pool one effect's samples, and show how far the answer can be trusted.

        `method` estimates τ²: reml, ml, dl, pm or common. `robust` uses every result, with errors
        clustered by sample. `raw` pools differences in their own units. Each `moderator`, and each
        `factor` (whose numbers are labels), has a model of its own unless `together` is set.
        """
        from evidence.ledger.meta.analysis import analyse
        from evidence.ledger.meta.options import Options

        correction, filters = parse_correction(correction), parse_filters(where)
        options = Options.parse(
            method, knapp_hartung, robust, raw, moderator, factor, together, prior_scale
        )
        with self._reading(as_of) as snapshot:
            effects = read_effects(snapshot, str(effect))
            holdings = read_holdings(snapshot, effects, correction, filters, options.columns)
            provenance = Provenance.of(snapshot, correction, filters)
        return analyse(holdings, options, provenance)
