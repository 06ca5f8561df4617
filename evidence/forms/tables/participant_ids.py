"""Checks that the rows of participant-level data are attributed to the right people."""

import re

import pandas as pd

from evidence.errors import InputError
from evidence.forms.tables.model_comparison import Fields

_IDENTIFIER = re.compile(r"(subject|subj|participant|person|pp)[ _.]?(id|no|nr|number)?|[ps]?id")
# What one person has only one of, whatever the design; and what usually names a group of people.
_PERSONAL = re.compile(r"age|sex|gender|handedness")
_GROUPING = re.compile(r"(.*[ _.]|age|treatment)?(group|grp|arm|cohort|between)([ _.].*)?")


def independence(frame: pd.DataFrame, given: Fields) -> list[str]:
    """Repeated rows of one person, taken as independent, would overstate the evidence."""
    if given.get("design") in ("within", "mixed"):
        raise InputError(
            f"A {given['design']} design needs `subject`, the participants' column, or for wide "
            "data `within`."
        )
    if "design" in given:
        return []
    for name in frame.columns:
        if _IDENTIFIER.fullmatch(name.casefold()) and frame[name].dropna().duplicated().any():
            raise InputError(
                f'The column "{name}" repeats, as if participants had several rows. If so, give '
                f'`subject` "{name}". If every row is another person, give `design` between.'
            )
    return ["Each row is another participant."]


def refuse_reused_numbers(frame: pd.DataFrame, subject: str, factors: list[str]) -> None:
    """Groups that each number their participants from 1 look like repeated measures.

    The scores cannot tell the two apart, so a factor is queried where the columns' names suggest
    that it divides people.
    """

    def varies(name: str, *within: str) -> bool:
        return bool((frame.groupby([subject, *within])[name].nunique() > 1).any())

    personal = [name for name in frame.columns if _PERSONAL.fullmatch(name.casefold())]
    changing = [name for name in personal if name != subject and varies(name)]
    for factor in factors:
        grouping = _GROUPING.fullmatch(factor.casefold())
        signs = [name for name in changing if name == factor or not varies(name, factor)]
        if (grouping or signs) and varies(factor):
            also = "".join(f', and so does "{name}"' for name in signs[:1] if name != factor)
            raise InputError(
                f'"{factor}" changes within one value of "{subject}"{also}, as if each group had '
                "numbered its participants afresh. If so, give each person a value of their own. "
                f'If the same people had every level, say so with `within` "{factor}".'
            )
