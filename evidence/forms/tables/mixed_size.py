"""The effect size of groups × repeated measures, in SDs of the scores.

Its test has the error of the participants' changes, whose SD shrinks as their scores correlate.
A d in that SD would not compare with one from two groups, so the cells' SDs are used.
"""

import re
from collections.abc import Sequence
from math import sqrt
from typing import Any

from evidence.forms.tables.model_comparison import Summary
from evidence.records.results import Condition

_PRETEST = re.compile(r"(?<![a-z])(pre(test|treatment)?|before|baseline|t0)(?![a-z\d])", re.I)
_NOTES = {
    "pretest": "g is the difference between the groups' changes, in pretest SDs.",
    "cells": "g is in the SD within cells. For the pretest SD, name that level pre or baseline.",
    "none": "The SD of the scores is unknown, so there is a ratio and no effect size. For one, "
    "give the pre-post means, or the data.",
}


def needs_score_sd(fields: dict[str, Any], details: dict[str, Any]) -> bool:
    """Whether this compares groups in a stratum within participants, and is still in its SD."""
    repeated = str(details.get("stratum")).startswith("within ")
    return repeated and fields.get("design") == "between" and "standardiser" not in details


def in_score_sds(summary: Summary) -> Summary:
    fields: dict[str, Any] = dict(summary.fields)
    details: dict[str, Any] = summary.details
    cells, notes = summary.conditions, details.get("assumptions", [])
    pretests = _pretests(cells, details["stratum"].removeprefix("within "))
    sd = _pooled_sd(pretests or cells)
    if sd and "se" in fields:
        standardiser = "pretest" if pretests else "cells"
        fields["n_effective"] = (sd / fields["se"]) ** 2
        fields = _as_pre_post(fields, cells, pretests) or fields
    else:
        standardiser = "none"
        for name in ("estimate", "se", "direction", "reverse"):
            fields.pop(name, None)
        fields["design"] = "mixed"
    # With an SD to hand, all that is lacking is the sign, and a note says so already.
    if not sd:
        notes = [note.partition(" For an effect size, give its sign")[0] for note in notes]
    if standardiser != "none" or not sd:
        notes = [*notes, _NOTES[standardiser]]
    return Summary(fields, cells, details | {"standardiser": standardiser, "assumptions": notes})


def _pretests(cells: Sequence[Condition], factor: str) -> list[Condition]:
    """The cells of the one level whose name says that it came first, if there is one."""
    found = [re.search(rf"(?:^|, ){re.escape(factor)} = ([^,]*)", cell.name) for cell in cells]
    levels = [each[1] if each else "" for each in found]
    named = set(filter(_PRETEST.search, levels))
    return [cell for cell, level in zip(cells, levels, strict=True) if {level} == named]


def _pooled_sd(cells: Sequence[Condition]) -> float:
    known = [(cell.n - 1, cell.sd) for cell in cells if cell.n and cell.sd is not None]
    return sqrt(sum(df * sd**2 for df, sd in known) / (sum(df for df, _ in known) or 1))


def _as_pre_post(
    fits: dict[str, Any], cells: Sequence[Any], pretests: Sequence[Any]
) -> dict[str, Any] | None:
    """Two groups before and after, with no other terms, as the summaries that they amount to."""
    if (len(cells), len(pretests), fits["k2"]) != (4, 2, 3) or not all(cell.sd for cell in cells):
        return None
    groups = list(zip(pretests, (cell for cell in cells if cell not in pretests), strict=True))
    # The one r that gives the changes their SSE, which is twice that of the stratum.
    squares = sum((pre.n - 1) * (pre.sd**2 + post.sd**2) for pre, post in groups)
    products = sum((pre.n - 1) * pre.sd * post.sd for pre, post in groups)
    fields = {"r": (squares / 2 - fits["sse2"]) / products}
    if abs(fields["r"]) > 1 - 1e-9:
        return None
    groups.sort(key=lambda pair: pair[1].mean - pair[0].mean, reverse=fits["estimate"] > 0)
    for number, (pre, post) in enumerate(groups, 1):
        numbers = {"n": pre.n, "mean_pre": pre.mean, "sd_pre": pre.sd}
        numbers |= {"mean_post": post.mean, "sd_post": post.sd}
        fields |= {f"{name}{number}": value for name, value in numbers.items()}
    return fields | {name: fits[name] for name in ("reverse", "complexity") if name in fits}
