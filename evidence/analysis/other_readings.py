"""How each effect would read from part of its samples, if marked, or after one more study.

Each is worked out only for the effects where it can differ from the report's own reading.
"""

import math
from collections import defaultdict

import numpy as np

from evidence.analysis.gathered import are_gathered
from evidence.analysis.holdings import Reason, nulled
from evidence.analysis.samples import Samples, count_samples
from evidence.records.metrics import METRICS
from evidence.records.report import Part, SettlingStudy
from evidence.stats.adjusted import Adjusted
from evidence.stats.arrays import Bools
from evidence.stats.evidence import Evidence, weigh
from evidence.stats.groups import Groups
from evidence.stats.next_study import settling_study
from evidence.stats.reading import CLEAR
from evidence.store.snapshot import Snapshot

# Participants times the variance of the estimate, for two equal groups, pairs and a correlation.
_PEOPLE_PER_PRECISION = {"between": 4, "within": 1, "correlation": 1}
# A Bayes factor for bias that unselected studies would reach in at most 1% of ledgers.
_PLAINLY_SELECTED = math.log(100)


def unselected_alone(samples: Samples) -> dict[int, Part]:
    """By the effect's index, where its pool has both exposed and unselected samples."""
    sized = ~np.isnan(samples.y)
    kept = sized & ~samples.exposed
    return _parts(samples, kept & (samples.count(sized & samples.exposed) > 0)[samples.effect])


def preregistered_alone(samples: Samples) -> dict[int, Part]:
    """By the effect's index, where it has other results too. It is what the filter would give."""
    holdings = samples.holdings
    kept = holdings.numbers("preregistered") == 1
    some, others = (holdings.effect[holdings.included & each] for each in (kept, ~kept))
    kept &= np.isin(holdings.effect, np.intersect1d(some, others))
    if not kept.any():
        return {}
    rest = count_samples(holdings.without(~kept, Reason("set-aside", "not preregistered")))
    return _parts(rest, np.full(len(rest), True))


def readings_if_marked(
    snapshot: Snapshot, samples: Samples, now: Evidence[Adjusted]
) -> dict[int, str]:
    """By the effect's index, where marking it as unselected would change its reading.

    An effect is passed over where its studies or their results show that the mark would be false.
    """
    freed = samples.exposed & ~samples.exposed_if_marked
    # Exposure has no part in a reading until the pooled Bayes factor is clear.
    wanted = (samples.count(freed) > 0) & (now.log_bf >= CLEAR)
    wanted &= now.factors.log_bf_bias < _PLAINLY_SELECTED
    if not wanted.any():
        return {}
    marked = _weigh(samples, wanted[samples.effect], samples.exposed_if_marked).reading
    wanted &= marked != now.reading
    rows = samples.lead[freed & wanted[samples.effect]]
    studies: dict[int, list[int]] = defaultdict(list)
    effects = samples.holdings.effect[rows].tolist()
    for at, study in zip(effects, samples.holdings["study_id"][rows], strict=True):
        studies[at].append(study)
    return {at: marked[at] for at in studies.keys() - are_gathered(snapshot, studies)}


def settling_studies(
    samples: Samples, now: Evidence[Adjusted], reading: str = "unconfirmed"
) -> dict[int, SettlingStudy]:
    """By the effect's index, for each that has this reading."""
    wanted = now.reading == reading
    if not wanted.any():
        return {}
    rows = wanted[samples.effect] & ~np.isnan(samples.y)
    v, groups = samples.v[rows], Groups.of(samples.effect[rows])
    found = settling_study(samples.y[rows], v, samples.exposed[rows], groups, samples.unit[wanted])
    spent = np.split(samples.participants[rows] * v, groups.first[1:])
    studies = {}
    for place, at in enumerate(np.flatnonzero(wanted).tolist()):
        # The variance of an odds ratio or a raw difference depends on more than n, so on those
        # scales the new study is taken to be like the earlier ones.
        known = spent[place][~np.isnan(spent[place])]
        usual = np.median(known) if len(known) else None
        each = _PEOPLE_PER_PRECISION.get(METRICS[samples.scaled.metric[at]].design or "", usual)
        variance, chance = float(found.variance[place]), float(found.chance[place])
        people = None if each is None else rounded_up(each / variance)
        studies[at] = SettlingStudy(bool(found.possible[place]), chance, variance**0.5, people)
    return studies


def rounded_up(people: float) -> int:
    """To tens, and to two significant digits."""
    step: int = 10 ** max(len(str(round(people))) - 2, 1)
    return step * max(math.ceil(round(people) / step), 1)


def _weigh(samples: Samples, kept: Bools, exposed: Bools) -> Evidence[Adjusted]:
    columns = samples.y[kept], samples.v[kept], exposed[kept], samples.log_lr[kept]
    return weigh(*columns, samples.effect[kept], samples.unit)[0]


def _parts(samples: Samples, kept: Bools) -> dict[int, Part]:
    if not kept.any():
        return {}
    found = _weigh(samples, kept, samples.exposed)
    numbers = map(nulled, (found.reading, samples.count(kept), found.log_bf, found.factors.log_bf))
    parts = map(Part, *numbers, samples.records(found.pooled))
    return {at: part for at, part in enumerate(parts) if part.samples}
