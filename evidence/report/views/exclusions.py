"""The participants that raw data had, lost and left to analyse."""

from collections.abc import Sequence

from evidence.records.attrition import EMPTY_CELLS, MISSING_VALUES, Attrition, Exclusions
from evidence.report.blocks import Block, Bullets, Heading, Paragraph, table


def in_a_line(counts: Attrition) -> str:
    lost = "".join(f"; {count:,} lost to {cause}" for cause, count in counts.lost.items())
    return f"{counts.participants:,} in the data{lost}; {counts.analysed:,} analysed"


def exclusions_section(exclusions: Exclusions | None) -> list[Block]:
    if exclusions is None:
        return []
    dropped = [
        " ".join(
            filter(
                None, [f'"{each.study}" was left out. Reason: {_ended(each.reason)}', each.notes]
            )
        )
        for each in exclusions.dropped
    ]
    names = [s.study + f", {s.outcome}" * bool(s.outcome) for s in exclusions.studies]
    return [
        Heading("Exclusions"),
        *attrition_table("Study", names, exclusions.studies),
        *([Bullets(dropped)] if dropped else []),
    ]


def _ended(reason: str | None) -> str:
    return f"{reason or 'none given'}".removesuffix(".") + "."


def attrition_table(heading: str, names: Sequence[str], counts: Sequence[Attrition]) -> list[Block]:
    """Rules go by number, with a key below, since a condition is too long to head a column."""
    rules = {cause: condition for each in counts for cause, condition in each.rules.items()}
    labels = {cause: f"Rule {at}" for at, cause in enumerate(rules, 1)}
    labels[MISSING_VALUES] = "Missing"
    if any(EMPTY_CELLS in each.lost for each in counts):
        labels[EMPTY_CELLS] = "Empty cell"

    def cells(each: Attrition) -> list[int | None]:
        lost = (each.lost.get(cause, None if cause in rules else 0) for cause in labels)
        return [each.participants, *lost, each.analysed]

    numbers, names = list(map(cells, counts)), list(names)
    studies = [each.study for each in counts]
    if len(set(studies)) == len(studies) > 1:  # A study's several results share their participants.
        numbers.append([sum(filter(None, column)) for column in zip(*numbers, strict=True)])
        names.append("Total")
    rows = [
        [name, *("" if count is None else f"{count:,}" for count in row)]
        for name, row in zip(names, numbers, strict=True)
    ]
    key = [f"{labels[cause]} keeps {condition}." for cause, condition in rules.items()]
    key.append("The counts are of participants, each lost to the first cause that applies.")
    if any(each.rows > each.participants for each in counts):
        used, held = (sum(getattr(each, n) for each in counts) for n in ("rows_used", "rows"))
        key[-1] = (
            "The counts are of participants, each lost to the cause that took their last row. "
            f"Of {held:,} rows, {used:,} were used."
        )
    headers = ["In the data", *labels.values(), "Analysed"]
    columns = [(heading, "l"), *((header, "r") for header in headers)]
    return [
        table(columns, rows, "Participants lost and analysed"),
        Paragraph(" ".join(key), "note"),
    ]
