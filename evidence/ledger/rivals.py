"""Finding the results in a product that compare rival models, not an effect with none."""

import numpy as np

from evidence.ledger.lookup import from_json
from evidence.ledger.samples import Samples
from evidence.records.results import are_rivals
from evidence.stats.arrays import Ints
from evidence.store.snapshot import Snapshot

_COLUMNS = ("id", "k1", "k2", "log_lr_none", "details")
_OF_TWO_FITS = ("two fits", "two R²")


def count_rivals(snapshot: Snapshot, samples: Samples) -> Ints:
    """Per effect. Rivals have no effect size, so only such results are read again."""
    holdings, rows = samples.holdings, samples.members
    rows = rows[np.isnan(samples.scaled.y[rows]) & ~np.isnan(samples.result_log_lr[rows])]
    ids = holdings["id"][rows].tolist()
    found = snapshot.results(_COLUMNS, id=ids, form=_OF_TWO_FITS)
    rivals = {
        result
        for result, k1, k2, log_lr, details in zip(*(found[c] for c in _COLUMNS), strict=True)
        if are_rivals(k1, k2, log_lr, from_json(details))
    }
    chosen = np.array([result in rivals for result in ids], bool)
    return np.bincount(holdings.effect[rows[chosen]], minlength=len(holdings.effects["id"]))
