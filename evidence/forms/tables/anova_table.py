"""Two models from an ANOVA table: each leaves unexplained the error and the terms that it omits.

This is Glover & Dixon's (2004) equation 3, within the error stratum where the models differ.
"""

import math
import re
from dataclasses import replace
from itertools import combinations

from evidence.errors import InputError, nearest
from evidence.files.anova import Row
from evidence.forms.tables.anova_strata import Sources, Stratum, arrange, factors_of
from evidence.forms.tables.model_comparison import (
    SPHERICITY,
    Comparison,
    Difference,
    Fields,
    Summary,
    TermTest,
    as_text,
    refuse_misnested,
    refuse_strata,
    summary_of,
)
from evidence.forms.tables.table_files import anova_input
from evidence.records import notation, values
from evidence.records.fields import checked
from evidence.records.values import name_key

_NULL = ("1", "null", "none", "intercept", "(intercept)")
_FULL = ("full", "all")
# A plus, comma, semicolon or spaced minus that is not inside brackets.
_JOIN = re.compile(r"([+,;]|\s[-−]\s)(?![^()]*\))")
_MAX_CROSSED = 8


def summarise_anova(given: Fields) -> Summary:
    sources, details = _read(given)
    if "model2" not in given:
        raise InputError(
            f"`anova` needs `model2`, the terms that it explains. The table has {_terms(sources)}."
        )
    first = _model(given.get("model1", "null"), "model1", sources, frozenset())
    second = _model(given["model2"], "model2", sources, first)
    refuse_misnested(first <= second, second <= first)
    differing = [each for each in sources.strata if set(each.terms) & (first ^ second)]
    refuse_strata([_stratum_name(stratum) for stratum in differing])
    for option, model in (("model1", first), ("model2", second)):
        names = [row.source for row in _rows(sources) if row in model]
        details[option] = " + ".join(names) or "null"
    details["stratum"] = _stratum_name(differing[0])
    return summary_of(_compare(sources, differing[0], first, second, given), given, (), details)


def anova_terms(given: Fields) -> tuple[list[TermTest], dict[str, object]]:
    sources, details = _read(given)
    full = frozenset(_rows(sources))
    tests = [
        TermTest(
            term.source,
            _stratum_name(stratum),
            _compare(sources, stratum, full - {term}, full, given),
        )
        for stratum in sources.strata
        for term in stratum.terms
    ]
    return tests, details


def _read(given: Fields) -> tuple[Sources, dict[str, object]]:
    table, origin = anova_input(given)
    subject = checked("subject", values.name, given["subject"]) if "subject" in given else None
    sources = arrange(table, subject, given.get("design"))
    rows = [
        {"source": row.source, "df": row.df, "ss": row.ss, "stratum": _stratum_name(stratum)}
        for stratum in sources.strata
        for row in (*stratum.terms, stratum.error)
    ]
    return sources, {"table": "anova", **origin, "rows": rows}


def _rows(sources: Sources) -> list[Row]:
    return [term for stratum in sources.strata for term in stratum.terms]


def _terms(sources: Sources) -> str:
    return notation.listed([f'"{row.source}"' for row in _rows(sources)])


def _stratum_name(stratum: Stratum) -> str:
    return "between" if stratum.between else f"within {stratum.own_term.source}"


def _model(value: object, option: str, sources: Sources, before: frozenset[Row]) -> frozenset[Row]:
    """The rows named by text such as "A + B", "A*B" or "full - A:B", or by a list."""
    text = as_text(value)
    pieces = ["+", *_JOIN.split(text.rpartition("~")[2])]
    model, implied = set[Row](), set[Row]()
    for joint, item in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
        named, margins = _named(item, option, sources)
        if joint.strip() in "+,;":
            model |= named
            implied |= margins
        else:
            model, implied = model - named, implied - named
    # SPSS calls the interaction alone "A * B", which in a formula brings A and B with it.
    if implied - model - before and any("*" in row.source for row in _rows(sources)):
        raise InputError(
            f'In `{option}` "{text}", "*" could mean the interaction alone or with its main '
            'effects. Name each term, and write an interaction as "A:B".'
        )
    return frozenset(model | implied)


def _named(item: str, option: str, sources: Sources) -> tuple[set[Row], set[Row]]:
    """The rows that an item names, and the lower-order rows that its "*" brings with it."""
    rows = {sources.factors(row.source): row for row in _rows(sources)}

    def find(label: str) -> Row:
        squeezed = {_squeezed(row.source): row for row in rows.values()}
        if row := rows.get(sources.factors(label)) or squeezed.get(_squeezed(label)):
            return row
        raise InputError(
            f'`{option}` names "{label}", which is not a term of the table.'
            f"{nearest(label, [row.source for row in rows.values()])} It has {_terms(sources)}."
        )

    if sources.factors(item) not in rows:
        if name_key(item) in _FULL:
            return set(rows.values()), set()
        if not item or name_key(item) in _NULL:
            return set(), set()
    named, crossed = find(item), item.split("*")[:_MAX_CROSSED]
    margins = (
        ":".join(some) for size in range(1, len(crossed)) for some in combinations(crossed, size)
    )
    return {named}, set(map(find, margins))


def _squeezed(label: str) -> str:
    return "x".join(name_key(part) for part in factors_of(label))


def _compare(
    sources: Sources, stratum: Stratum, first: frozenset[Row], second: frozenset[Row], given: Fields
) -> Comparison:
    if not stratum.error.ss:
        raise InputError(
            f'"{stratum.error.source}" in `anova` has a sum of squares of 0: a perfect fit, for '
            "which no ratio exists. If it is rounded, give more digits."
        )
    omitted = [[term for term in stratum.terms if term not in model] for model in (first, second)]
    sse1, sse2 = (_unexplained(sources, stratum, terms) for terms in omitted)
    k1, k2 = (stratum.n - stratum.error.df - sum(t.df for t in terms) + 1 for terms in omitted)
    assumptions = []
    if sources.adds_up is None and max(map(len, omitted)) > 1:
        assumptions.append("The terms' sums of squares add, as they do with equal groups.")
    if len(sources.strata) == 1 and stratum.between and "design" not in given:
        assumptions.append("The table is between subjects: each observation is another person.")
    participants = sources.participants(stratum)
    if participants != stratum.n:
        assumptions.append(SPHERICITY)
    _check_design(stratum, participants, given)
    nested = set(omitted[1]) <= set(omitted[0])
    difference = None
    if nested and k2 - k1 == 1 and participants == stratum.n:
        (term,) = set(omitted[0]) - set(omitted[1])
        difference = _difference(stratum, term, given, assumptions)
        # With repeated measures the SS depend on how many cells there are, so D is not known.
        if difference.n_effective and stratum.between and not sources.has_repeats:
            difference = replace(
                difference,
                estimate=math.sqrt(max(sse1 - sse2, 0) / difference.n_effective),
                se=math.sqrt(sse2 / (stratum.n - k2 + 1) / difference.n_effective),
            )
    design = "between" if stratum.between else "within"
    return Comparison(
        sse1, sse2, k1, k2, stratum.n, participants, nested, design, difference, assumptions
    )


def _check_design(stratum: Stratum, participants: int | None, given: Fields) -> None:
    if given.get("design") == "within" and stratum.between:
        raise InputError(
            f'`design` is within, but "{stratum.error.source}" is the error between subjects.'
        )
    if participants and given.get("n", participants) != participants:
        raise InputError(
            f"`n` is {given['n']}, but the df in `anova` imply {participants} participants. "
            "Check the table and `design`."
        )


def _unexplained(sources: Sources, stratum: Stratum, omitted: list[Row]) -> float:
    if sources.can_add(stratum, omitted):
        return stratum.error.ss + sum(term.ss for term in omitted)
    if sources.total and len(sources.strata) == 1 and len(omitted) == len(stratum.terms):
        return sources.total.ss
    names = notation.listed([f'"{term.source}"' for term in omitted])
    raise InputError(
        f"The sums of squares in `anova` are for unequal groups and do not add, so the table "
        f"cannot give the fit of a model without {names}. Leave out one term at a time, or use "
        "`data`."
    )


def _difference(stratum: Stratum, term: Row, given: Fields, assumptions: list[str]) -> Difference:
    """A difference D between two halves has SS = m·D², with m = n1·n2 / (n1 + n2)."""
    name = f'"{term.source}"'
    if given.get("design") == "correlation":
        return Difference("correlation", None, None, None, f"the slope of {name}", signed=False)
    n = stratum.n
    is_paired = not stratum.between and term == stratum.own_term
    n_effective = float(n) if is_paired else _two_groups(n, given)
    if not is_paired and "n1" not in given and "model2" in given:
        assumptions.append(
            f"{name} compares two equal halves of the sample; otherwise give n1 and n2, or "
            "the design correlation for a covariate."
        )
    design = "within" if is_paired else "between"
    r = checked("r", values.correlation, given["r"]) if is_paired and "r" in given else None
    return Difference(design, None, None, n_effective, f"the difference for {name}", False, r=r)


def _two_groups(n: int, given: Fields) -> float:
    if "n1" not in given and "n2" not in given:
        return n / 4
    n1, n2 = (checked(name, values.size, given.get(name, "")) for name in ("n1", "n2"))
    if n1 + n2 != n:
        raise InputError(f"`n1` and `n2` add up to {n1 + n2}, but the df in `anova` imply {n}.")
    return n1 * n2 / n
