"""Working a result out again from its input, as it is stored or with some of it changed."""

from collections.abc import Sequence

import numpy as np

from evidence.errors import InputError, refuse_problems
from evidence.forms.batch import Batch, prepare
from evidence.forms.catalogue import form_named
from evidence.forms.derive import NUMBERS, WHOLE_NUMBERS
from evidence.records.base import Columns, Row
from evidence.records.fields import Group, refuse_unknown

# Other versions of NumPy and SciPy, and other processors, differ in the last few digits. These
# are far above that, and far below anything that a report shows.
_RELATIVE = 1e-6
_ABSOLUTE = 1e-6
# Only these are on a scale that makes an absolute tolerance mean something.
_SCALE_FREE = ("log_", "t", "g_raw_score")
# The wording of the assumptions may change from version to version.
_LABELS = ("form", "design", "metric")
CHECKED = (*NUMBERS, *WHOLE_NUMBERS, *_LABELS)


def recompute(inputs: Sequence[Row], *, spare_fields: bool = True) -> Batch:
    names = set().union(*inputs)
    refuse_unknown(names, Group.SUMMARY)
    columns = {name: [row.get(name) for row in inputs] for name in names}
    return prepare(columns, len(inputs), spare_fields=spare_fields, named=False)


def stale(stored: Columns, fresh: Batch) -> dict[int, list[str]]:
    """By row, the stored columns that differ from those worked out afresh."""
    found: dict[int, list[str]] = {}
    for name in CHECKED:
        if stored[name] == fresh.stored[name]:
            continue
        if name in _LABELS:
            same = np.array(stored[name], object) == np.array(fresh.stored[name], object)
        else:
            held = [v if v is None or isinstance(v, int | float) else np.inf for v in stored[name]]
            old, new = np.array(held, np.float64), np.array(fresh.stored[name], np.float64)
            floor = _ABSOLUTE if name in ("d", "g") or name.startswith(_SCALE_FREE) else 0
            same = np.isclose(old, new, _RELATIVE, floor, equal_nan=True)
        for row in np.flatnonzero(~same).tolist():
            found.setdefault(row, []).append(name)
    return found


def amended(held: Row, form: str, given: Row) -> Batch:
    """A result's input with the `given` fields changed; None clears one.

    Fields of its own form are laid over what is held. Other fields must either make one form with
    what is left, or be a whole form by themselves, which then replaces the input.
    """
    merged = {name: value for name, value in (held | given).items() if value is not None}
    filled = {name: value for name, value in given.items() if value is not None}
    changed = {name for name in filled if filled[name] != held.get(name)}
    if not changed or changed <= form_named(form).uses(merged):
        batch = _one(merged, spare_fields=True)
        if changed <= form_named(batch.stored["form"][0]).uses(merged):
            return batch
    if not (batch := recompute([merged], spare_fields=False)).problems:
        return batch
    if held.get("reverse") and "reverse" not in given:
        raise InputError(
            "This result's sign is reversed. With numbers in a new form, say again whether to "
            "`reverse` them: yes or no."
        )
    try:
        return _one(filled, spare_fields=False)
    except InputError as error:
        raise InputError(
            f'The result is in the form "{form}". To change its form, give the new one whole. '
            f"{error}"
        ) from None


def _one(entered: Row, *, spare_fields: bool) -> Batch:
    batch = recompute([entered], spare_fields=spare_fields)
    refuse_problems(batch.problems)
    return batch
