"""What a manuscript says of a registered project: its rule, its deviations and who was lost."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evidence.records.attrition import Exclusions
from evidence.records.notation import counted, listed, number
from evidence.records.protocol import Deviation, StoppingRule, because, smallest_size
from evidence.report.documents.apa_style import Spans, favouring, say
from evidence.report.text import with_minus


def deviations(found: Sequence[Deviation]) -> Iterator[Spans]:
    if found:
        yield say("The deviations from what was registered were as follows.")
        yield from (say("{}", with_minus(each.sentence)) for each in found)


def stopping_method(rule: StoppingRule) -> Spans:
    size, limits = _size(rule), []
    if ratio := rule.settings.get("stop_for"):
        limits.append(f"a likelihood ratio of {number(ratio)} for {size} over no effect")
    if ratio := rule.settings.get("stop_against"):
        limits.append(f"a likelihood ratio of {number(ratio)} for no effect over {size}")
    if largest := rule.settings.get("max_n"):
        limits.append(f"{largest:,} participants")
    void = f" Its error rates were not assured, because {rule.void}." * bool(rule.void)
    return say(f"The rule for {{}} was to stop at {', or at '.join(limits)}.{void}", rule.study)


def stopping_result(rule: StoppingRule) -> Spans:
    outcome = f"had not been met after {counted(rule.steps, 'sample')}"
    if rule.step:
        how = "by the number of participants alone"
        if rule.log_when_met is not None:
            log = rule.log_when_met if rule.met == "for" else -rule.log_when_met
            how = favouring(log, _size(rule), "no effect")
        of = f" of the {rule.steps:,}" * (rule.step < rule.steps)
        outcome = f"was met after {counted(rule.step, 'sample')}{of}, {how}"
    return say(f"The stopping rule for {{}} {outcome}.", rule.study)


def _size(rule: StoppingRule) -> str:
    return (smallest_size(rule.settings, sign="±") or "").replace("d =", "*d* =")


def participants(exclusions: Exclusions) -> Iterator[Spans]:
    studies = exclusions.studies
    # A study's several results share their participants, who cannot then be added up.
    if len({each.study for each in studies}) == len(studies):
        lost = sum((Counter(each.lost) for each in studies), Counter[str]())
        had, left = (
            sum(getattr(s, name) for s in studies) for name in ("participants", "analysed")
        )
        causes = listed([f"{count:,} for {cause}" for cause, count in lost.items()])
        yield say(
            f"Of the {had:,} participants in the {counted(len(studies), 'sample')} with raw data, "
            + (f"{left:,} were analysed, after excluding {{}}." if lost else "all were analysed."),
            causes,
        )
    for each in exclusions.dropped:
        yield say("{} was left out. {}", each.study, because(each.reason))
