"""What the report of a replication project adds: exclusions, and the original set apart."""

from dataclasses import replace

import numpy as np

from evidence.analysis.drawer import registrations_of
from evidence.analysis.holdings import RAW_COLUMNS, Holdings, nulled
from evidence.analysis.samples import Samples, count_samples
from evidence.analysis.scales import keep_raw, nothing_raw
from evidence.analysis.stopping import stopping_rules
from evidence.errors import InputError
from evidence.records.attrition import Attrition, Dropped, Exclusions
from evidence.records.base import from_json
from evidence.records.filters import Scope
from evidence.records.replication import Replication
from evidence.records.report import PooledEstimate, RawUnits, Report
from evidence.store.access import Store
from evidence.store.snapshot import Snapshot

COLUMNS = ("details", "outcome", *RAW_COLUMNS)


def extended(report: Report, snapshot: Snapshot, samples: Samples, *, raw: bool) -> Report:
    """The samples are those of the report's one effect, loaded with `COLUMNS`."""
    rules = stopping_rules(snapshot, report.effect) if samples.holdings.plans else ()
    return replace(
        report,
        exclusions=_exclusions(snapshot, samples),
        replications=_replications(samples),
        raw=_raw_units(samples.holdings) if raw else None,
        stopping=rules or None,
    )


def with_verdict(report: Report, store: Store, scope: Scope) -> Report:
    """This reads the ledger afresh. Within another reading, a waiting writer would block both."""
    if not (report.replications and report.exclusions and report.exclusions.sites):
        return report
    from evidence.analysis.replication.replicate import replicate

    then = replace(scope, as_of=report.provenance.entry)
    try:
        tested = replicate(store, report.effect, None, None, None, then)
    except InputError as error:
        return replace(report, verdict=f"Replication cannot be tested. {error.cause}")
    assert isinstance(tested, Replication)
    return replace(report, verdict=tested.sentence)


def _exclusions(snapshot: Snapshot, samples: Samples) -> Exclusions | None:
    holdings = samples.holdings
    rows = np.sort(samples.members)
    rows = rows[holdings["details"][rows].astype(bool)]
    details = list(map(from_json, holdings["details"][rows]))
    studies = tuple(
        filter(None, map(Attrition.of, holdings["study"][rows], details, holdings["outcome"][rows]))
    )
    if not studies:
        return None
    dropped = tuple(
        Dropped(each.study, each.reason, each.notes)
        for each in registrations_of(snapshot, effect_id=holdings.effects["id"])
        if each.status == "abandoned"
    )
    return Exclusions(studies, dropped, sum("site" in each for each in details))


def _replications(samples: Samples) -> PooledEstimate | None:
    """The pool without the originals, if there are both."""
    sized = ~np.isnan(samples.y)
    original = samples.holdings["role"][samples.lead] == "original"
    if not (original.any() and (sized & ~original).any()):
        return None
    return samples.records(samples.pool(~original))[0]


def _raw_units(holdings: Holdings) -> RawUnits:
    samples = count_samples(holdings, keep_raw)
    if np.isnan(samples.y).all():
        raise InputError(nothing_raw(holdings.effects["name"][0]))
    [pooled] = samples.records(samples.pool())
    assert pooled
    each = (tuple(nulled(values)) for values in (samples.y, np.sqrt(samples.v)))
    return RawUnits(pooled, _replications(samples), *each)
