"""The e-value of an effect at its smallest size of interest, and when that size was set."""

import numpy as np

from evidence.analysis import priors
from evidence.analysis.holdings import nulled
from evidence.analysis.samples import Samples
from evidence.records.base import Row, rows_of
from evidence.records.metrics import RAW, Z
from evidence.records.plan import EValue
from evidence.stats.arrays import Bools, Floats
from evidence.stats.effect_sizes import r_from_t
from evidence.stats.noncentral import correlation_log_density_ratio, log_density_ratio
from evidence.stats.replication import log_e_value
from evidence.store.snapshot import Snapshot

_SIZES = ("smallest", "smallest_d")


def e_value(snapshot: Snapshot, samples: Samples) -> EValue | None:
    """The e-value of the one effect in `samples`, or None if it has no smallest size."""
    effect = next(rows_of(samples.holdings.effects))
    raw, d = (effect[name] for name in _SIZES)
    if not (d or raw):
        return None
    samples, size = priors.at_size(samples, [d or raw], standardised=bool(d))
    (positive, exact), (negative, _) = (log_ratios(samples, way * size[0]) for way in (1, -1))
    positive, negative = samples.mean(positive), samples.mean(negative)
    counts = ~np.isnan(positive)

    def log_e(chosen: Bools) -> float | None:
        both = log_e_value(*(side[chosen].sum(keepdims=True) for side in (positive, negative)))
        return nulled(both)[0] if chosen.any() else None

    # A d becomes a size in an effect's own units through its `unit`.
    needs_unit = bool(d and samples.metric and not samples.metric.unit)
    entry = _entry_that_set_it(snapshot, effect, _SIZES + ("unit",) * needs_unit)
    day = snapshot.entries([entry])["at"][0][:10]
    since = counts & ~_known_by(snapshot, samples, entry, day)
    return EValue(
        size=d or raw,
        standardised=bool(d),
        samples=int(counts.sum()),
        log_e=log_e(counts),
        exact=not samples.any(~exact & ~np.isnan(samples.scaled.y)).any(),
        set_in_entry=entry,
        set_on=day,
        set_in_advance=bool((since == counts).all()),
        samples_since=int(since.sum()),
        log_e_since=log_e(since),
    )


def log_ratios(samples: Samples, size: float) -> tuple[Floats, Bools]:
    """Each result's density at this size over that at zero, and whether its mean is exactly 1.

    Fitting the variance under each model, as the other ratios do, would raise that mean above 1.
    """
    holdings, scaled = samples.holdings, samples.scaled
    t, df, m, sd = map(holdings.numbers, ("t", "df", "n_effective", "sd_error"))
    if samples.metric is Z:
        exact = correlation_log_density_ratio(r_from_t(t, df), df + 2, np.tanh(size))
    elif samples.metric is RAW:
        # With no effect, t is independent of the SD about the null, which may therefore set δ.
        null_sd = sd * np.sqrt((df + t**2) / (df + 1))
        exact = log_density_ratio(t, df, size / null_sd * np.sqrt(m))
    else:
        exact = log_density_ratio(t, df, size * np.sqrt(m))
    is_exact = np.isfinite(exact + scaled.y) & ~scaled.converted.astype(bool)
    return np.where(is_exact, exact, size * (scaled.y - size / 2) / scaled.v), is_exact


def _entry_that_set_it(snapshot: Snapshot, effect: Row, settings: tuple[str, ...]) -> int:
    """The entry that last changed any of these settings of the effect."""
    entry: int = effect["entry"]
    for version in reversed(list(rows_of(snapshot.versions("effects", id=[effect["id"]])))):
        if any(version[name] != effect[name] for name in settings):
            break
        entry = version["entry"]
    return entry


def _known_by(snapshot: Snapshot, samples: Samples, entry: int, day: str) -> Bools:
    """Which samples had a result, counted or not, logged by that entry or dated before that day."""
    holdings = samples.holdings
    held = snapshot.at(entry).current("results", ["id"], id=holdings["id"].tolist())["id"]
    dated_before = [bool(date) and date < day[: len(date)] for date in holdings["date"]]
    known = np.isin(holdings.numbers("id"), held) | np.array(dated_before, bool)
    sample = holdings.numbers("sample_id")
    return np.isin(sample[samples.lead], sample[known])
