"""`replicate` with no effect named: every effect that has an original and a replication."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from evidence.analysis.holdings import Reason, load, nulled
from evidence.analysis.replication.agreement import T_COLUMNS, agreement, split_samples
from evidence.records.base import Rows
from evidence.records.filters import Scope
from evidence.records.metrics import lacks_null
from evidence.records.notation import counted, listed
from evidence.records.replication import Agreement, Scoreboard
from evidence.stats.replication import OUTCOMES
from evidence.store.access import Store

_NO_EFFECT_TO_REPLICATE = Reason("proportion", "is a single proportion")


def scoreboard(store: Store, scope: Scope) -> Scoreboard:
    with store.reading(scope.as_of) as snapshot:
        holdings = load(snapshot, None, scope, T_COLUMNS, filtered=False)
    holdings = holdings.without(lacks_null(holdings["metric"]), _NO_EFFECT_TO_REPLICATE)
    source = (holdings["role"] == "original") & holdings.included
    samples, originals = split_samples(holdings, source, scope.filters)
    arrays = agreement(samples, originals, ~originals)

    names = np.array(holdings.effects["name"], object)
    has_original, has_other = (
        samples.count(side & ~np.isnan(samples.y)) > 0 for side in (originals, ~originals)
    )
    left_out = samples.left_out(np.full(len(holdings), None, object))
    tally = Counter(arrays["outcome"].tolist())
    outcomes = {name: tally[name] for name in OUTCOMES}
    shrinkage = arrays["shrinkage"][~np.isnan(arrays["shrinkage"])]
    median = float(np.median(shrinkage)) if len(shrinkage) else None
    return Scoreboard(
        sentence=_sentence(outcomes, median),
        outcomes=outcomes,
        median_shrinkage=median,
        effects=Rows(Agreement, {name: nulled(column) for name, column in arrays.items()}),
        without_original=tuple(names[~has_original]),
        without_replication=tuple(names[has_original & ~has_other]),
        left_out=tuple(
            item for at in np.unique(holdings.effect[source]).tolist() for item in left_out[at]
        ),
        provenance=holdings.provenance,
    )


def _sentence(outcomes: Mapping[str, int], shrinkage: float | None) -> str:
    if not (total := sum(outcomes.values())):
        return (
            "No effect has both an original and a replication. Give the original's result the "
            "role of original."
        )
    parts = listed([f"{count:,} {name}" for name, count in outcomes.items() if count])
    sentence = f"Of {counted(total, 'effect')} with an original and a replication: {parts}."
    if shrinkage is None:
        return sentence
    return f"{sentence} The median replication is {1 - shrinkage:.0%} of its original's size."
