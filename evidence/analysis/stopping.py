"""Whether each registered stopping rule of an effect has been met."""

import math

import numpy as np

from evidence.analysis import priors
from evidence.analysis.e_values import log_ratios
from evidence.analysis.exposure import registered_in_advance
from evidence.analysis.holdings import DEFAULT_SCOPE, PRIOR_COLUMNS, Holdings, Reason, load
from evidence.analysis.registered import Frozen, first_entries, settings_of
from evidence.analysis.samples import count_samples
from evidence.records.base import Row
from evidence.records.notation import counted, number, odds
from evidence.records.protocol import RATES_REST_ON, SIZES, STOPPING, StoppingRule, smallest_size
from evidence.stats.stopping import OUTCOMES, looks
from evidence.store.lookup import is_retracted
from evidence.store.snapshot import Snapshot

_OTHER = Reason("set-aside", "not part of this registration")


def stopping_rules(snapshot: Snapshot, effect: str) -> tuple[StoppingRule, ...]:
    """Each rule is applied to its own study or sites, in order of entry, and with no filter."""
    holdings = load(snapshot, effect, DEFAULT_SCOPE, PRIOR_COLUMNS)
    ruled = [plan for plan in holdings.plans if settings_of(plan.row).keys() & set(STOPPING)]
    return tuple(_standing(snapshot, holdings, plan) for plan in ruled)


def _standing(snapshot: Snapshot, holdings: Holdings, plan: Frozen) -> StoppingRule:
    settings = {n: v for n, v in settings_of(plan.row).items() if n in STOPPING + SIZES}
    own = np.isin(holdings.numbers("study_id"), list(plan.studies))
    samples = count_samples(holdings.without(~own, _OTHER))
    positive = negative = np.full(len(samples), np.nan)
    exact = "smallest" not in settings
    if (stated := settings.get("smallest_d") or settings.get("smallest")) and len(samples):
        samples, size = priors.at_size(samples, [stated], standardised="smallest_d" in settings)
        (positive, of_t), (negative, _) = (log_ratios(samples, way * size[0]) for way in (1, -1))
        positive, negative = samples.mean(positive), samples.mean(negative)
        # With more than two means in the model, the SD behind d may be estimated apart from t.
        exact &= not samples.any(~of_t | (holdings.numbers("k2") > 3)).any()
    order = np.argsort(holdings.numbers("id")[samples.lead])
    limits = [settings.get(name, math.inf) for name in STOPPING]
    plus, minus, n = np.nan_to_num([positive, negative, samples.participants])[:, order]
    seen = looks(plus, minus, n, *limits)
    # Results that came together are one look, lest the order of their names decide.
    came = first_entries(snapshot, holdings["id"][samples.lead[order]].tolist())
    looked = np.diff(came, append=-1) != 0
    first = next(iter(np.flatnonzero(seen.outcome * looked).tolist()), None)
    met = None if first is None else OUTCOMES[seen.outcome[first]]
    tested = not np.isnan(positive).all()
    [study] = snapshot.current("studies", ["name"], id=[plan.row["study_id"]])["name"]
    found = {
        "study": study,
        "settings": settings,
        "met": met,
        "step": None if first is None else first + 1,
        "at_study": None if first is None else holdings["study"][samples.lead[order[first]]],
        "steps": len(samples),
        "n": int(np.nansum(samples.participants)),
        "log_for": float(seen.log_for[-1]) if tested else None,
        "log_against": float(seen.log_against[-1]) if tested else None,
        "log_when_met": None,
        "error_for": 1 / limits[0] or None,
        "error_against": 1 / limits[1] or None,
        "exact": bool(exact),
        "void": _void(snapshot, plan, set(holdings["id"][samples.members])),
    }
    if met in ("for", "against"):
        found["log_when_met"] = float((seen.log_for if met == "for" else seen.log_against)[first])
    return StoppingRule(**found, sentence=_sentence(found, abandoned=plan.row["abandoned"]))


def _void(snapshot: Snapshot, plan: Frozen, counting: set[int]) -> str | None:
    """Why the error rates do not hold: something was chosen with results in view."""
    results = plan.results(snapshot, "state", "study_state")
    pair = plan.row["effect_id"], plan.row["study_id"]
    reasons = {
        "the registration did not come before the results": pair
        not in registered_in_advance(snapshot, pair[:1]),
        "the rule was changed after results had come": any(
            change["changed"].keys() & RATES_REST_ON for change in plan.changes
        ),
        "a result counts that is not from the registered analysis": any(
            row["id"] in counting and plan.departure(row) for row in results
        ),
        "a registered result was retracted": any(
            is_retracted(row) and not plan.departure(row) for row in results
        ),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _sentence(rule: Row, *, abandoned: bool) -> str:
    settings, name = rule["settings"], f"“{rule['study']}”"
    size = smallest_size(settings, sign="±")
    sides = {"for": f"{size} over no effect", "against": f"no effect over {size}"}
    now = "There is no result yet" if not rule["steps"] else ""
    if rule["log_for"] is not None:
        side = "for" if rule["log_for"] >= 0 else "against"
        now = f"The rule's ratio is now {odds(rule[f'log_{side}'])} for {sides[side]}"
        if rule[f"log_{side}"] < 0:
            now = "The rule's ratio now favours neither side"
    elif rule["steps"] and size:
        now = f"No result can be tested against {size}"
    if rule["met"]:
        at = f" after {counted(rule['step'], 'sample')}" * (rule["steps"] > 1)
        at += f" of {rule['steps']:,} (the last was {rule['at_study']})" * (
            rule["step"] < rule["steps"]
        )
        if rule["met"] == "max-n":
            text = f"Stop {name}: it reached its largest n, {settings['max_n']:,},{at}".rstrip(",")
            text += ", with no verdict from its rule." if now else "."
        else:
            text = (
                f"Stop {name}: its rule was met{at}, with {odds(rule['log_when_met'])} for "
                f"{sides[rule['met']]}."
            )
        later = rule["steps"] > rule["step"] or rule["met"] == "max-n"
        return f"{text} {now}." if now and later else text
    limits = [
        f"{number(settings[f'stop_{side}'])}:1 {side} an effect"
        for side in sides
        if f"stop_{side}" in settings
    ]
    if "max_n" in settings:
        limits.append(f"{settings['max_n']:,} participants")
    text = (
        f"{name} was abandoned with its rule not met"
        if abandoned
        else f"Go on with {name}: its rule is not met"
    )
    text += f" after {counted(rule['n'], 'participant')}" * bool(rule["n"])
    return " ".join(
        filter(None, [f"{text}.", now and f"{now}.", f"It stops at {' or '.join(limits)}."])
    )
