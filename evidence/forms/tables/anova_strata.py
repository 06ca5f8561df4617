"""An ANOVA table's rows, sorted into error strata and checked against its total."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import prod

from evidence.errors import InputError, nearest
from evidence.files.anova import AnovaTable, Row
from evidence.records.values import name_key

_PEOPLE = r"(?:subjects?|participants?|persons?|subj|ss?)"
_CROSS = re.compile(r"\s*[:×*✻∗]\s*|\s+(?:x|by)\s+", re.IGNORECASE)
_ABBREVIATED = re.compile(r"(.+?)\s+\(([^()]+)\)")
_PLAIN_ERROR = re.compile(
    r"(?:errors?|residuals?)(?:\s*\(.*\)|[ _,]+(?:between|within)\b.*)?"
    r"|within(?:[- ](?:groups?|cells?|treatments?))?(?: \(error\))?"
)
_CROSSED_WITH_PEOPLE = re.compile(
    rf".*(?:[:×*]|\bx\b)\s*{_PEOPLE}\b.*|{_PEOPLE}\s*(?:[:×*]|\bx\b).*"
)
_PEOPLE_IN_GROUPS = rf"{_PEOPLE}\s*(?:/|\(|w/|within\b).*"
_ERROR = re.compile(f"{_PLAIN_ERROR.pattern}|{_CROSSED_WITH_PEOPLE.pattern}|{_PEOPLE_IN_GROUPS}")
_SUBJECTS = re.compile(r"(?:between[- ])?(?:subjects?|participants?|persons)(?: \(\w+\))?")
_SUBTOTAL = re.compile(rf"(?:corrected|overall) model|within[- ]{_PEOPLE}")
_TOTAL = re.compile(r"(?:corrected |c\.? )?totals?(?: \(corrected\))?")
_INTERCEPT = re.compile(r"\(?intercept\)?")
_BETWEEN_ERROR = re.compile(rf".*\bbetween\b.*|{_PEOPLE}|{_PEOPLE_IN_GROUPS}")
_UNMATCHED = (
    "`anova` has error rows that cannot be matched with their terms. Give one table, with each "
    "error row directly below the terms that it tests."
)


@dataclass(frozen=True)
class Stratum:
    """The terms that one error term tests."""

    terms: tuple[Row, ...]
    error: Row
    between: bool = True

    @property
    def n(self) -> int:
        """Independent observations. Only the between-subjects stratum holds the grand mean."""
        return self.error.df + sum(term.df for term in self.terms) + self.between

    @property
    def own_term(self) -> Row:
        """In a within stratum, the within-subject effect; the others cross it with groups."""
        return min(self.terms, key=lambda term: len(factors_of(term.source)))


@dataclass(frozen=True)
class Sources:
    """`adds_up` is None where the table has no total to check."""

    strata: tuple[Stratum, ...]
    total: Row | None
    adds_up: bool | None
    partial: bool
    has_repeats: bool
    aliases: dict[str, str]

    def factors(self, label: str) -> frozenset[str]:
        """A term's factors, however it is spelled: "T × C" is "Concreteness:Trials"."""
        return _factors(label, self.aliases)

    def can_add(self, stratum: Stratum, terms: list[Row]) -> bool:
        """Whether the sum of these terms' SS is what a model loses by leaving them all out."""
        if len(terms) <= 1 or (self.partial and self.adds_up):
            return True
        # Sequential SS, which R prints, add from the last term back whatever the group sizes.
        are_last = not self.partial and stratum.terms[-len(terms) :] == tuple(terms)
        return self.adds_up is not False and (are_last or not self._has_unequal_groups())

    def _has_unequal_groups(self) -> bool:
        """True where the participants cannot be shared equally among some term's cells."""
        for stratum in (each for each in self.strata if each.between):
            terms = [(self.factors(term.source), term.df) for term in stratum.terms]
            for factors, _ in terms:
                if stratum.n % prod(df + 1 for f, df in terms if len(f) == 1 and f <= factors):
                    return True
        return False

    def participants(self, stratum: Stratum) -> int | None:
        """Known from the between stratum, or where a within one holds a single effect."""
        if between := [each for each in self.strata if each.between]:
            return between[0].n
        if _is_one_effect(stratum, self.aliases) and stratum.n % stratum.own_term.df == 0:
            return stratum.n // stratum.own_term.df
        return None


def factors_of(label: str) -> list[str]:
    return _CROSS.split(label.strip())


def arrange(table: AnovaTable, subject: str | None, design: object) -> Sources:
    aliases = {
        name_key(spelling): name_key(found[1])
        for row in table.rows
        if len(factors_of(row.source)) == 1 and (found := _ABBREVIATED.fullmatch(row.source))
        for spelling in (found[0], found[2])
    }
    if subject and name_key(subject) not in [name_key(row.source) for row in table.rows]:
        raise InputError(
            f'`subject` "{subject}" is not a row of the table.'
            + nearest(subject, [row.source for row in table.rows])
        )
    rows = [_named_for_subjects(row, subject) for row in _without_subtotals(table.rows)]
    sources = [row for row in rows if not _is(_TOTAL, row)]
    strata = _marked(_grouped(sources), aliases, design)
    _refuse_repeats(strata, aliases)
    total = _total(rows, strata)
    adds_up = _adds_up(strata, total, table.partial) if total else None
    has_repeats = table.averaged or design == "mixed" or not all(s.between for s in strata)
    return Sources(strata, total, adds_up, table.partial, has_repeats, aliases)


def _is(pattern: re.Pattern[str], row: Row) -> bool:
    return bool(pattern.fullmatch(name_key(row.source)))


def _factors(label: str, aliases: dict[str, str]) -> frozenset[str]:
    return frozenset(aliases.get(key, key) for key in map(name_key, factors_of(label)))


def _is_one_effect(stratum: Stratum, aliases: dict[str, str]) -> bool:
    own = _factors(stratum.own_term.source, aliases)
    return all(own <= _factors(term.source, aliases) for term in stratum.terms)


def _named_for_subjects(row: Row, subject: str | None) -> Row:
    """Spell the user's name for participants as "Subjects", which the patterns know."""
    parts = factors_of(row.source)
    if not subject or name_key(subject) not in map(name_key, parts):
        return row
    others = [part for part in parts if name_key(part) != name_key(subject)]
    return replace(row, source=" × ".join([*others, "Subjects"]))


def _without_subtotals(rows: tuple[Row, ...]) -> list[Row]:
    """The row "Between subjects" is a subtotal when rows stand between it and "Within subjects"."""
    labels = [name_key(row.source).replace("-", " ") for row in rows]
    kept = []
    for at, row in enumerate(rows):
        is_heading = labels[at] == "between subjects" and "within subjects" in labels[at + 2 :]
        sums_terms = labels[at] == "model" and at == 0 and 1 < row.df == _df_of_terms(rows[1:])
        if not (is_heading or sums_terms or _is(_SUBTOTAL, row)):
            kept.append(row)
    return kept


def _df_of_terms(rows: tuple[Row, ...]) -> int:
    return sum(row.df for row in rows if not (_is(_ERROR, row) or _is(_TOTAL, row)))


def _grouped(rows: list[Row]) -> list[Stratum]:
    """An error row tests the terms that stand above it."""
    if rows and all(row.error for row in rows):
        by_error = groupby(rows, key=lambda row: row.error)
        return [Stratum(tuple(terms), error) for error, terms in by_error if error]
    strata, waiting = list[Stratum](), list[Row]()
    # "S × T" just above "Error" is a term, so there S or Subject is a factor like any other.
    is_factor = any(
        _is(_CROSSED_WITH_PEOPLE, row) and not _is(_PLAIN_ERROR, row) and _is(_PLAIN_ERROR, below)
        for row, below in pairwise(rows)
    )
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        if is_factor and not _is(_PLAIN_ERROR, row):
            waiting.append(row)
        elif _is(_SUBJECTS, row) and following and _is(_ERROR, following):
            strata.append(Stratum((), row))  # as in Treatment, Subjects, Error
        elif _is(_ERROR, row) or _is(_SUBJECTS, row):
            strata.append(Stratum(tuple(waiting), row))
            waiting = []
        else:
            waiting.append(row)
    if waiting or not strata:
        above = f' under "{waiting[-1].source}"' if waiting else ""
        raise InputError(
            f'`anova` has no error row{above}. Each group of terms needs a row "Error" or '
            '"Residuals" below it, with its df and sum of squares.'
        )
    return strata


def _stated_kind(stratum: Stratum, is_first: bool) -> bool | None:
    """Whether the table's own words make a stratum between subjects; None if they do not say."""
    label = name_key(stratum.error.source)
    section = name_key((stratum.terms or [stratum.error])[0].section)
    if any(_is(_INTERCEPT, term) for term in stratum.terms) or _BETWEEN_ERROR.fullmatch(label):
        return True
    if section.startswith("error: "):
        return is_first and ":" not in section[7:] and section != "error: within"
    if section:
        return "between" in section
    bracketed = re.fullmatch(r"error\s*\((.*)\)", label)
    names_terms = bracketed and any(
        _factors(bracketed[1], {}) == _factors(term.source, {}) for term in stratum.terms
    )
    return False if len(factors_of(label)) > 1 or names_terms else None


def _marked(strata: list[Stratum], aliases: dict[str, str], design: object) -> tuple[Stratum, ...]:
    """Tell the between-subjects stratum from the others, which changes n and k."""
    kinds = [_stated_kind(stratum, at == 0) for at, stratum in enumerate(strata)]
    # Within a stratum, what its own term is crossed with varies between subjects.
    grouping = {
        factor
        for stratum, kind in zip(strata, kinds, strict=True)
        for term in stratum.terms
        if not kind
        and (own := _factors(stratum.own_term.source, aliases)) < _factors(term.source, aliases)
        for factor in _factors(term.source, aliases) - own
    }
    marked = []
    for stratum, kind in zip(strata, kinds, strict=True):
        terms = tuple(term for term in stratum.terms if not _is(_INTERCEPT, term))
        if kind is None and len(strata) == 1:
            kind = design not in ("within", "mixed")
        elif kind is None:
            groups_only = all(_factors(term.source, aliases) <= grouping for term in terms)
            kind = True not in kinds and groups_only
            if not (kind or True in kinds or _is_one_effect(stratum, aliases)):
                raise InputError(_UNMATCHED)
        marked.append(Stratum(terms, stratum.error, kind))
    _check_strata(marked)
    return tuple(marked)


def _check_strata(strata: list[Stratum]) -> None:
    within = [stratum for stratum in strata if not stratum.between]
    if len(strata) - len(within) > 1 or not all(stratum.terms for stratum in within):
        raise InputError(_UNMATCHED)
    sizes = {stratum.n / stratum.own_term.df for stratum in within if len(stratum.terms) == 1}
    between = [stratum.n for stratum in strata if stratum.between]
    if any(stratum.n % between[0] for stratum in within) if between else len(sizes) > 1:
        raise InputError(
            "The error rows of `anova` imply different numbers of participants. Check their df, "
            'and if one is between subjects, call it "Error (between)".'
        )


def _refuse_repeats(strata: tuple[Stratum, ...], aliases: dict[str, str]) -> None:
    terms = [term for stratum in strata for term in stratum.terms]
    if not terms:
        raise InputError("`anova` has an error row but no terms.")
    seen = set()
    for term in terms:
        if (factors := _factors(term.source, aliases)) in seen:
            raise InputError(f'`anova` has "{term.source}" twice. Give one table at a time.')
        seen.add(factors)


def _parts(strata: tuple[Stratum, ...]) -> list[Row]:
    return [row for stratum in strata for row in (*stratum.terms, stratum.error)]


def _total(rows: list[Row], strata: tuple[Stratum, ...]) -> Row | None:
    """The total about the grand mean. SPSS also prints one about zero, with one more df."""
    totals = [row for row in rows if _is(_TOTAL, row)]
    df = sum(row.df for row in _parts(strata))
    if matching := [row for row in totals if row.df == df]:
        return matching[0]
    about_zero = any(_is(_INTERCEPT, row) for row in rows) and df + 1 in [row.df for row in totals]
    # Without a row for subjects, the rows of a within design fall short of its total.
    lacks_subjects = len(totals) == 1 and not any(stratum.between for stratum in strata)
    if not totals or about_zero or (lacks_subjects and totals[0].df > df):
        return None
    raise InputError(
        f"The df in `anova` add up to {df}, but its total is {totals[-1].df}. "
        "Is a row missing or mistyped?"
    )


def _adds_up(strata: tuple[Stratum, ...], total: Row, partial: bool) -> bool:
    parts = _parts(strata)
    ss = sum(row.ss for row in parts)
    slack = total.rounding + sum(row.rounding for row in parts) + 1e-9 * total.ss
    errors = sum(stratum.error.ss for stratum in strata)
    if abs(ss - total.ss) <= slack or (partial and errors <= total.ss):
        return abs(ss - total.ss) <= slack
    raise InputError(
        f"The sums of squares in `anova` add up to {ss:.10g}, but its total is {total.ss:.10g}. "
        "Is a row missing or mistyped? If they are Type III sums of squares from unequal groups, "
        'head the column "Type III SS".'
    )
