"""A registration's frozen plan, and departures from it."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from evidence.records.base import Record, Row
from evidence.records.metrics import METRICS
from evidence.records.notation import abridged, counted, yes_or_no

STOPPING = ("stop_for", "stop_against", "max_n")
SIZES = ("smallest", "smallest_d")
# The error rates hold whenever one stops, so a new `max_n` leaves them standing.
RATES_REST_ON = frozenset(("stop_for", "stop_against", *SIZES))


class PlanChange(Record):
    """A change to a plan after results had come. `changed` has each setting's old and new value."""

    on: str
    reason: str | None
    changed: Mapping[str, tuple[Any, Any]]


class AnalysisResult(Record):
    """What one analysis found: its estimate on the scale `metric`, pooled if there are several."""

    results: tuple[int, ...]
    n: int | None
    metric: str | None
    estimate: float | None
    ci: tuple[float, float] | None

    @property
    def phrase(self) -> str:
        people = f" from {counted(self.n, 'participant')}" if self.n else ""
        if not (self.metric and self.ci and self.estimate is not None):
            return f"no effect size{people}"
        return METRICS[self.metric].phrase(self.estimate, *self.ci) + people


class Deviation(Record):
    """A departure from the plan of `study`. `kind` is "analysis", "plan" or "site".

    For another analysis, `found` is what it gave and `registered` what the registered one gave
    for the same participants, if that was ever logged. `counted` says that the deviating results
    are in the evidence, as they are only where no registered result stands. Then
    `registered_in_all` is the whole project's registered result, which the pool no longer shows.
    """

    study: str
    kind: str
    what: str
    reason: str | None
    sites: tuple[str, ...] = ()
    counted: bool | None = None
    found: AnalysisResult | None = None
    registered: AnalysisResult | None = None
    registered_in_all: AnalysisResult | None = None

    @property
    def sentence(self) -> str:
        sites = f" ({abridged(self.sites, 4)})" if self.sites else ""
        how = {"plan": " changed its plan", "site": " has", "analysis": ", another analysis:"}
        text = f"{self.study}{sites}{how[self.kind]} {self.what}. {because(self.reason)}"
        if not self.found:
            return text
        text += f" It gives {self.found.phrase}, and "
        text += "counts in the evidence." if self.counted else "is not counted."
        gave = f"gave {self.registered.phrase}" if self.registered else "has not been logged"
        text += f" The registered analysis {gave}."
        if self.registered_in_all:
            text += f" Over all the sites that have it, it gave {self.registered_in_all.phrase}."
        return text


class Protocol(Record):
    """A registration as it stands. `settings` are the options of `register` that were given.

    `entry` last changed them, at the time `at`; its `hash` covers them. `copied` says that this
    entry came by an import or a merge, so that the ledger where it was made has another hash.
    """

    effect: str
    description: str | None = field(repr=False)
    study: str
    settings: Mapping[str, Any]
    notes: str | None = field(repr=False)
    in_advance: bool
    changes: tuple[PlanChange, ...]
    entry: int
    at: str
    author: str
    hash: str
    copied: bool = field(repr=False)


class StoppingRule(Record):
    """Where a registered stopping rule stands after `steps` samples of `n` participants.

    `met` is "for", "against", "max-n" or None; it was first so at `step`, the sample `at_study`.
    Samples that came in one entry are looked at together.
    `log_for` is the e-value at the smallest size, and `log_against` is no effect over the likelier
    sign of that size; each also as it was `when_met`. If there is no effect, `error_for` bounds
    the probability of ever stopping for one; `error_against` is the converse. The bounds are
    approximate unless `exact`, and do not hold at all where there is a `void`, which says why.
    """

    study: str
    settings: Mapping[str, Any]
    met: str | None
    step: int | None
    at_study: str | None
    steps: int
    n: int
    log_for: float | None
    log_against: float | None
    log_when_met: float | None
    error_for: float | None
    error_against: float | None
    exact: bool
    void: str | None
    sentence: str


def differing(planned: Row, used: Row, names: tuple[str, ...]) -> dict[str, tuple[Any, Any]]:
    """The settings that differ by more than case, spacing or the order of their parts."""

    def meaning(value: object) -> set[str]:
        return set("".join(str(value or "").casefold().split()).split(";")) - {""}

    pairs = ((name, planned.get(name), used.get(name)) for name in names)
    return {name: (old, new) for name, old, new in pairs if meaning(old) != meaning(new)}


def in_words(changed: Mapping[str, tuple[Any, Any]]) -> str:
    def one(name: str, old: object, new: object) -> str:
        if new is None:
            return f"without {name} {shown(old)}"
        return f"{name} {shown(new)}" + (" added" if old is None else f" in place of {shown(old)}")

    return "; ".join(one(name, *both) for name, both in changed.items())


def because(reason: str | None) -> str:
    return f"Reason: {reason.rstrip('.')}." if reason else "No reason was given."


def shown(value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(value)
    if isinstance(value, bool):
        return yes_or_no(value)
    return f"{value:,.12g}" if isinstance(value, int | float) else f'"{value}"'


def smallest_size(settings: Mapping[str, Any], sign: str = "") -> str | None:
    if "smallest_d" in settings:
        return f"d = {sign}{abs(settings['smallest_d']):g}"
    return f"{sign}{abs(settings['smallest']):g} raw units" if "smallest" in settings else None
