"""Stop or go on: the reading now, the stopping rules, and the study that would settle it."""

import math
from dataclasses import replace

from evidence.analysis.other_readings import rounded_up, settling_studies
from evidence.analysis.report import reports_of
from evidence.analysis.samples import Samples
from evidence.analysis.sentences import settling_sentence
from evidence.analysis.stopping import stopping_rules
from evidence.records.metrics import G
from evidence.records.plan import Advice
from evidence.records.report import CLAIMS
from evidence.store.snapshot import Snapshot

_SETTLED = (*CLAIMS, "no effect")


def advise(snapshot: Snapshot, samples: Samples, allocation: float) -> Advice:
    [report] = reports_of(snapshot, samples, steps=False)
    study, settled = report.settling_study, report.reading in _SETTLED
    said = []
    if settled:
        said = ["No further study is needed for a reading, though one could still change it."]
    elif report.adjusted and report.pooled and not study:  # The report's sentence has its own.
        study = settling_studies(samples, samples.evidence()[0], report.reading)[0]
        said = [settling_sentence(study, report.pooled)]
    if study and study.participants and allocation != 1 and samples.metric is G:
        # Groups of 1 : a need (1 + a)²/4a times as many people for the same standard error.
        total = rounded_up((1 + allocation) ** 2 / allocation / study.se**2)
        study, small = replace(study, participants=total), math.ceil(total / (1 + allocation))
        if study.chance >= 0.5:
            said.append(
                f"With groups of {allocation:g}:1 that is about {total:,}: {small:,} and "
                f"{total - small:,}."
            )
    return Advice(
        reading=report.reading,
        evidence=report.sentence,
        stopping=stopping_rules(snapshot, report.effect) if samples.holdings.plans else (),
        settled=settled,
        settling_study=study,
        sentence=" ".join(said) or None,
        deviations=len(report.deviations),
    )
