"""Counts as risk ratios or risk differences, for the effects whose `counts_as` asks for them."""

import numpy as np

from evidence.forms.summaries.counts import COUNT_SIZES
from evidence.records.base import Columns
from evidence.records.metrics import COUNTS_AS, LOG_ODDS

# A table of counts is stored as each group's size and rate.
COUNT_COLUMNS = ("n1", "mean1", "n2", "mean2")


def with_counts_as_asked(effects: Columns, results: Columns) -> Columns:
    """The results, with the stored log odds ratios of such counts replaced."""
    asked = dict(zip(effects["id"], map(COUNTS_AS.get, effects["counts_as"]), strict=True))
    if COUNT_SIZES.keys().isdisjoint(asked.values()):
        return results
    sizes = {name: np.array(results[name], object) for name in ("metric", "estimate", "variance")}
    columns = np.array([results[name] for name in COUNT_COLUMNS], np.float64)
    counts = (sizes["metric"] == LOG_ODDS.key) & ~np.isnan(columns).any(axis=0)
    for metric, size in COUNT_SIZES.items():
        chosen = [identity for identity, each in asked.items() if each is metric]
        rows = counts & np.isin(results["effect_id"], chosen)
        n1, rate1, n2, rate2 = columns[:, rows]
        y, v = size(np.rint(n1 * rate1), n1, np.rint(n2 * rate2), n2)
        # The three sizes share their sign, and the stored one has been reversed if so asked.
        sizes["estimate"][rows] = np.copysign(y, sizes["estimate"][rows].astype(np.float64))
        sizes["variance"][rows], sizes["metric"][rows] = v, metric.key
    return results | {name: column.tolist() for name, column in sizes.items()}
