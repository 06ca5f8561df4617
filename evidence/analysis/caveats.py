"""A report's notes on its scale, converted and outdated sizes, rival models and corrections."""

from collections import Counter, defaultdict

import numpy as np

from evidence.analysis import outdated
from evidence.analysis.samples import Samples
from evidence.forms.catalogue import FORMS
from evidence.records.base import from_json
from evidence.records.metrics import CHANGE, LOG_HR, LOG_RR, METRICS, RISK_DIFFERENCE
from evidence.records.notation import counted
from evidence.records.report import CLAIMS
from evidence.records.results import are_rivals
from evidence.stats.arrays import Ints
from evidence.store.snapshot import Snapshot

_COLUMNS = ("id", "k1", "k2", "log_lr_none", "details")
_OWN_UNITS = (
    "These estimates are in their own units. For a pooled Bayes factor, give the effect its unit: "
    "how large a d is in them, which is "
)
_NEEDS_UNIT = _OWN_UNITS + "one SD of the measure, or 1 if they are d or g already."
_RISK_NEEDS_UNIT = _OWN_UNITS + "√(p(1 − p)) at a typical risk p."
_WIDE_PRIOR = (
    "The Bayes factors expect large effects, half of them beyond a ratio of 0.28 or 3.6, so they "
    "lean against a modest one. For a ratio of 0.8 or 1.25 instead, give the effect a unit of 0.32."
)
ASK_FOR_UNIT = (_NEEDS_UNIT, _RISK_NEEDS_UNIT, _WIDE_PRIOR)
_UNCONTROLLED = (
    "These changes have no control group, so they include whatever time, practice or regression "
    "to the mean would have done."
)


def scale_remarks(key: str, unit: float | None, reading: str) -> list[str]:
    """What a reading on this scale leaves unsaid. `unit` is the one that the effect states."""
    metric = METRICS[key]
    if metric.has_null and not metric.prior_unit(unit):
        return [_RISK_NEEDS_UNIT if metric is RISK_DIFFERENCE else _NEEDS_UNIT]
    if metric in (LOG_RR, LOG_HR) and not unit and reading not in CLAIMS:
        return [_WIDE_PRIOR]
    return [_UNCONTROLLED] * (metric is CHANGE)


def count_rivals(snapshot: Snapshot, samples: Samples) -> Ints:
    """Per effect, the ratios that compare rival models and not an effect with none.

    Rivals have no effect size, so only such results are read again.
    """
    holdings, rows = samples.holdings, samples.members
    rows = rows[np.isnan(samples.scaled.y[rows]) & ~np.isnan(samples.result_log_lr[rows])]
    ids = holdings["id"][rows].tolist()
    found = snapshot.results(_COLUMNS, id=ids)
    rivals = {
        result
        for result, k1, k2, log_lr, details in zip(*(found[c] for c in _COLUMNS), strict=True)
        if k1 and are_rivals(k1, k2, log_lr, from_json(details))
    }
    chosen = np.array([result in rivals for result in ids], bool)
    return np.bincount(holdings.effect[rows[chosen]], minlength=len(holdings.effects["id"]))


def conversions(samples: Samples) -> dict[int, list[str]]:
    """By the effect's index, notes on results that are outdated or were converted to g."""
    rows = samples.members[samples.scaled.converted[samples.members].astype(bool)]
    pairs = zip(samples.holdings.effect[rows].tolist(), samples.scaled.converted[rows], strict=True)
    remarks = _outdated(samples)
    for (effect, metric), count in Counter(pairs).items():
        remarks.setdefault(effect, []).append(
            f"Converted to join the pool of g: {counted(count, 'result')} from "
            f"{METRICS[metric].name}, {METRICS[metric].conversion}."
        )
    return remarks


def _outdated(samples: Samples) -> dict[int, list[str]]:
    holdings = samples.holdings
    if not holdings.outdated:
        return {}
    ids, numbers = holdings["id"], defaultdict(list)
    for row in np.flatnonzero(holdings.included).tolist():
        if ids[row] in holdings.outdated:
            numbers[int(holdings.effect[row])].append(ids[row])
    return {
        effect: [outdated.remark(each, as_stored=holdings.as_stored)]
        for effect, each in numbers.items()
    }


def other_corrections(snapshot: Snapshot, samples: Samples) -> dict[int, list[str]]:
    """By the effect's index, notes on ratios that could not be given the chosen correction."""
    holdings, rows = samples.holdings, samples.members
    rows = rows[np.isnan(holdings.numbers("n")[rows]) & ~np.isnan(samples.result_log_lr[rows])]
    if not len(rows):
        return {}
    ids = holdings["id"][rows].tolist()
    corrected = [form.name for form in FORMS if form.already_corrected]
    published = set(snapshot.results(["id"], id=ids, form=corrected)["id"])
    pairs = zip(holdings.effect[rows].tolist(), map(published.__contains__, ids), strict=True)
    remarks: dict[int, list[str]] = {}
    for (effect, is_published), count in Counter(pairs).items():
        if is_published:
            remark = f"The product takes {counted(count, 'published ratio')} as already corrected."
        elif holdings.correction == "aicc":
            remark = f"AIC stands in for AICc in {counted(count, 'result')} whose n is unknown."
        else:
            continue
        remarks.setdefault(effect, []).append(remark)
    return remarks
