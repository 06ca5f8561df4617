"""`calc`: one result's numbers, with no ledger."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from evidence.forms.batch import Batch, prepare_one
from evidence.forms.interpretation import Questions, interpreted
from evidence.records.base import Row, from_json, rows_of
from evidence.records.results import Calculation, Condition, LogRatios

_RATIOS = [field.name for field in dataclasses.fields(LogRatios)]


def record_fields(
    kind: type[Calculation], row: Row, conditions: Sequence[Condition]
) -> dict[str, Any]:
    details = from_json(row["details"])
    n = row["n"]
    row = row | {
        "n": int(n) if n is not None and n.is_integer() else n,
        "log_lr": LogRatios(*(row[f"log_lr_{name}"] for name in _RATIOS)),
        "conditions": tuple(conditions) or _plain_conditions(row),
        "assumptions": (*details.get("assumptions", ()), *(row["assumptions"] or "").splitlines()),
        "input": from_json(row["input"]),
        "details": details,
    }
    return {each.name: row[each.name] for each in dataclasses.fields(kind) if each.name in row}


def _plain_conditions(row: Row) -> tuple[Condition, ...]:
    """The one or two conditions of a summary form. Model 2 fits each mean exactly."""
    n1, mean1, sd1, n2, mean2, sd2 = (row[c] for c in ("n1", "mean1", "sd1", "n2", "mean2", "sd2"))
    if mean1 is None:
        return ()
    if mean2 is None:
        return (Condition("1", n1, mean1, sd1, from_json(row["input"]).get("null", 0.0), mean1),)
    shared = (n1 * mean1 + n2 * mean2) / (n1 + n2)
    return Condition("1", n1, mean1, sd1, shared, mean1), Condition(
        "2", n2, mean2, sd2, shared, mean2
    )


def calc(fields: dict[str, object]) -> Calculation:
    questions = Questions.taken_from(fields)
    return calculation_of(prepare_one(fields, named=False, to_store=False), questions)


def calculation_of(batch: Batch, questions: Questions) -> Calculation:
    row = next(rows_of(batch.stored))
    calculation = Calculation(**record_fields(Calculation, row, batch.conditions[0]))
    return interpreted(calculation, questions)
