"""Reading a plan, from the options of `register` or a TOML file, and checking that it can run."""

import math
import tomllib
from collections.abc import Callable, Mapping
from os import PathLike

from evidence.errors import InputError, nearest
from evidence.files.sources import load
from evidence.forms.tables.formula import parse_formula
from evidence.forms.tables.model_comparison import as_text
from evidence.records import values
from evidence.records.base import Row, from_json, to_json
from evidence.records.fields import ANALYSIS, FIELDS, STUDY_FIELDS, checked
from evidence.records.filters import parse_conditions
from evidence.records.metrics import METRICS
from evidence.records.protocol import SIZES


def _sites(value: object) -> int | list[str]:
    """How many, or their names."""
    names = list(
        map(values.name, value.split(",") if isinstance(value, str) else values.several(value))
    )
    if len(names) == 1 and not isinstance(value, list):
        try:
            values.number(names[0])
        except ValueError:
            return names
        return values.size(names[0])
    if not all(names) or len(set(map(values.name_key, names))) < max(len(names), 1):
        raise ValueError("must be a number, or name each site once")
    return names


def _ratio(value: object) -> float:
    if not 0 < (log := values.log_of_ratio(value)) <= math.log(1e12):
        raise ValueError("must be above 1 and at most 1e12, such as 10")
    return float(f"{math.exp(log):.12g}")


def _conditions(value: object) -> str:
    return values.text("; ".join(map(str, value)) if isinstance(value, list) else as_text(value))


def _field(name: str) -> Callable[[object], object]:
    if FIELDS[name].choices:
        return lambda value: FIELDS[name].read(value) or None
    return lambda value: values.text(as_text(value))


SETTINGS: dict[str, Callable[[object], object]] = {
    **{name: _field(name) for name in (*ANALYSIS, "role")},
    "where": _conditions,
    "fixed_size": values.number,
    "by": values.name,
    "sites": _sites,
    "smallest": values.nonzero,
    "smallest_d": values.nonzero,
    "due": values.date,
    "stop_for": _ratio,
    "stop_against": _ratio,
    "max_n": values.size,
}
_KEYS = ("effect", "study", "planned_n", "notes", *SETTINGS, *STUDY_FIELDS)
_SEVERAL = {list: ("sites", "where"), dict: ("missing", "within")}


def read_plan(path: str | PathLike[str]) -> Row:
    """The options in a TOML file, by their names in Python."""
    file = load(path)
    try:
        found = tomllib.loads(file.text())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'The plan "{file.name}" is not valid TOML: {error}.') from None
    options: Row = {}
    for key, value in found.items():
        name = key.replace("-", "_")
        if name not in _KEYS:
            hint = nearest(name, _KEYS)
            if isinstance(value, dict):
                hint = f" A plan has no sections: remove the line [{key}]."
            raise InputError(f'The plan "{file.name}" has no use for "{key}".{hint}')
        if name in options:
            raise InputError(f'The plan "{file.name}" gives "{name}" twice.')
        if isinstance(value, list | dict) and name not in _SEVERAL[type(value)]:
            raise InputError(f'In the plan "{file.name}", "{key}" takes one value.')
        options[name] = value
    if not options:
        raise InputError(f'The plan "{file.name}" is empty.')
    return options


def parse_settings(given: Mapping[str, object]) -> Row:
    """As the ledger keeps them. An empty value gives None, which clears a setting."""
    parsed = {
        name: None if isinstance(value, str) and not value.strip() else checked(name, read, value)
        for name, read in SETTINGS.items()
        if (value := given.get(name)) is not None
    }
    sizes = [name for name in SIZES if parsed.get(name)]
    if len(sizes) == 2:
        raise InputError("Give `smallest` or `smallest_d`, not both.")
    return dict.fromkeys(SIZES if sizes else ()) | parsed


def as_exported(row: Mapping[str, str]) -> Row:
    """The `protocol` and `deviations` of an export's registration, which may have been edited."""

    def text(value: object) -> str | None:
        return None if value is None else values.text(value)

    def changed(pairs: Row) -> Row:
        read = SETTINGS | {"planned_n": values.size}
        return {n: [x and read[n](x) for x in (old, new)] for n, (old, new) in pairs.items()}

    def replaced(old: Row) -> Row:
        numbers = {n: old[n] and values.number(old[n]) for n in ("estimate", "variance")}
        size = old["participants"] and values.size(old["participants"])
        return numbers | {
            "participants": size,
            "metric": old["metric"] and METRICS[old["metric"]].key,
        }

    try:
        settings, past = (from_json(row.get(name)) for name in ("protocol", "deviations"))
        protocol = whole({name: SETTINGS[name](value) for name, value in settings.items()}, None)
        changes = [
            {
                "on": values.date(c["on"]),
                "reason": text(c["reason"]),
                "changed": changed(c["changed"]),
            }
            for c in past.get("changes", ())
        ]
        results = {
            key: {
                "reason": text(r["reason"]),
                "replaced": r["replaced"] and replaced(r["replaced"]),
            }
            for key, r in past.get("results", {}).items()
        }
    except (ValueError, TypeError, LookupError, AttributeError):
        raise InputError(
            f'"protocol" or "deviations" of "{row.get("study")}" is not as it was exported.'
        ) from None
    kept = {name: each for name, each in (("changes", changes), ("results", results)) if each}
    return {"protocol": to_json(protocol), "deviations": to_json(kept)}


def whole(settings: Row, planned_n: int | None) -> Row:
    """The settings that have a value, in their usual order, if together they make a plan."""
    plan = {name: settings[name] for name in SETTINGS if settings.get(name) is not None}
    if "model2" not in plan and (orphans := [name for name in ANALYSIS if name in plan]):
        raise InputError(f'`{orphans[0]}` needs `model2`, a formula such as "score ~ condition".')
    if "direction" in plan:
        raise InputError(
            "`direction` would fix the sign of the result, whatever is found. Say what a positive "
            'difference is with `contrast`, as in "treated - control".'
        )
    formulas = [parse_formula(plan[n], n, str.casefold) for n in ("model1", "model2") if n in plan]
    if len({formula.response for formula in formulas}) > 1:
        raise InputError("`model1` and `model2` must explain the same response.")
    if "where" in plan:
        parse_conditions(plan["where"])
    if plan.keys() & {"stop_for", "stop_against"} and not plan.keys() & set(SIZES):
        raise InputError(
            "A rule that stops on a ratio compares the smallest size of interest with no effect. "
            "Give `smallest_d` or `smallest`."
        )
    if planned_n and plan.get("max_n", planned_n) < planned_n:
        raise InputError(f"`max_n` is {plan['max_n']:,}, less than `planned_n`, {planned_n:,}.")
    return plan
