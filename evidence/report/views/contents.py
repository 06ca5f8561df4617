"""Views of what the ledger holds: `init`, `list`, `effect`, and `show` for a study."""

from evidence.records.contents import Created, Effect, Listing, Study
from evidence.records.fields import CORRECTIONS
from evidence.records.metrics import METRICS
from evidence.records.notation import counted, number, odds, size, some
from evidence.report.blocks import Block, Heading, Paragraph, facts, table
from evidence.report.views.results import result_view

_ALL_LOGGED = "yes: its studies, originals aside, are logged whatever they show"


def created_view(result: Created) -> list[Block]:
    done = "Created the ledger {}." if result.created else "{} is a ledger already."
    again = (
        f" Worked out again by corrected formulas: {some([f'#{n}' for n in result.recomputed])}; "
        "evidence history says why."
        if result.recomputed
        else ""
    )
    return [Paragraph(done.format(result.ledger) + again)]


def effect_view(effect: Effect) -> list[Block]:
    return [
        Heading(effect.effect, 1),
        facts(
            ("Claim", effect.description or "not described yet"),
            ("Positive means", effect.positive or "not stated yet"),
            ("Smallest size, raw", effect.smallest),
            ("Smallest size, as d", effect.smallest_d),
            ("One d in raw units", effect.unit),
            ("Counts pooled as", effect.counts_as),
            ("Unselected", _ALL_LOGGED if effect.unselected else effect.unselected),
        ),
    ]


def listing_view(listing: Listing) -> list[Block]:
    results = list(listing.results)
    several = len({result.effect for result in results}) > 1
    columns = [("Result", "r"), ("Effect", "l"), ("Study", "l"), ("Date", "r"), ("n", "r")]
    columns += [("Estimate", "l"), ("Ratio", "r")]
    rows = [
        (
            result.id,
            result.effect if several else None,
            result.study
            + f", sample {result.sample}" * (result.sample != result.study)
            + f", {result.outcome}" * bool(result.outcome)
            + " (retracted)" * result.retracted,
            result.date,
            result.n and number(result.n),
            result.metric and f"{METRICS[result.metric].name} {_size(result.estimate)}",
            odds(result.log_lr),
        )
        for result in results
    ]
    total = (
        f"{counted(len(rows), 'result')}; ratios are {CORRECTIONS[listing.correction]}-corrected."
    )
    ids, studies = [result.id for result in results], [result.study for result in results]
    listed = table(columns, rows, result=("Result", ids), study=("Study", studies))
    notes = [total if rows else "There are no results.", *listing.remarks]
    return [listed, *(Paragraph(note, "note") for note in notes)]


def study_view(study: Study) -> list[Block]:
    return [
        *study_opening(study),
        *(block for result in study.results for block in result_view(result)),
    ]


def study_opening(study: Study) -> list[Block]:
    described = facts(
        ("Date", study.date),
        ("Lab", study.lab),
        ("Citation", study.citation),
        ("Preregistered", study.preregistered),
        ("Published", study.published),
        ("Unselected", study.unselected),
        ("Retracted", study.retracted or None),
        ("Results", len(study.results)),
    )
    columns = [("Registered for", "l"), ("Status", "l"), ("Planned n", "r"), ("Notes", "l")]
    registered = [(r.effect, r.status, r.planned_n, r.notes) for r in study.registrations]
    announced = [table(columns, registered)] if registered else []
    return [Heading(study.study, 1), described, *announced]


def _size(estimate: float | None) -> str:
    """Two decimals, unless those would make it zero."""
    return size(estimate) if abs(estimate or 1) >= 0.005 else number(estimate, 1)
