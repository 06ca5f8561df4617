"""Participant-level data divided into sites, each with the name that the user gave it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from evidence.errors import InputError
from evidence.files.cells import to_text
from evidence.files.frames import part_of
from evidence.files.slips import is_summary, near_namesakes
from evidence.forms.tables.columns import quoted, require_columns, spelt_as_in
from evidence.forms.tables.data_slips import answers
from evidence.forms.tables.model_comparison import Fields
from evidence.forms.tables.table_files import Loaded, data_input
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.notation import counted
from evidence.records.paths import path_of
from evidence.records.values import name_key

MOST_SITES = 2000


@dataclass(frozen=True)
class SiteData:
    """`problem` says why there is no `data`, or why it cannot be used."""

    name: str
    source: str
    data: Loaded | None
    problem: str | None = None


def read_sites(given: Fields, by: str | None, site: str | None) -> tuple[list[SiteData], str]:
    """The sites, and a phrase that says where their names came from."""
    sources = _sources(given["data"])
    if site is not None:
        if by is not None or len(sources) > 1:
            raise InputError("`site` names the one site of one file. Leave it out, or `by`.")
        sources = [(site, sources[0][1])]
    sites: list[SiteData] = []
    for name, source in sources:
        if by is None:
            sites.append(_whole(name, source, given))
        elif name is None:
            sites += _divided(Loaded(*data_input({**given, "data": source})), by, given)
        else:
            raise InputError("The sites have their names already. Leave out `by`.")
        _refuse_many(len(sites))
    _refuse_namesakes(sites)
    named_by = "as given" if sources[0][0] is not None else "after their files"
    return _with_column_problems(sites), named_by if by is None else f'by the column "{by}"'


def _sources(data: object) -> list[tuple[object, object]]:
    """Each file or data frame, with its site's name if that was given. A folder is its files."""
    found: list[tuple[object, object]] = []
    if isinstance(data, Mapping):
        found += data.items()
    else:
        for each in data if isinstance(data, list | tuple | Iterator) else [data]:
            if isinstance(each, str | PathLike) and (folder := path_of(each)).is_dir():
                # Hidden files, and those with which Excel locks a workbook, are nobody's data.
                files = sorted(f for f in folder.iterdir() if not f.name.startswith((".", "~$")))
                found += [(None, file) for file in files]
            else:
                found.append((None, each))
    if not found:
        raise InputError("`data` holds no files.")
    _refuse_many(len(found))
    return found


def _refuse_many(count: int) -> None:
    if count > MOST_SITES:
        raise InputError(f"That would be {count:,} sites, and the most is {MOST_SITES:,}.")


def _whole(name: object, source: object, given: Fields) -> SiteData:
    file = None
    if isinstance(source, str | PathLike):
        file = None if source == "-" else str(source)
    elif not isinstance(source, pd.DataFrame):
        file = getattr(source, "name", None)
    if name is None and file is None:
        raise InputError(
            "Data that is not a file has no name to give its site. Give `by` or `site` or, in "
            'Python, data={"Oslo": frame, ...}.'
        )
    if not (name := checked("site", values.name, Path(file or "").stem if name is None else name)):
        raise InputError("`site` must not be blank.")
    try:
        return SiteData(name, file or name, Loaded(*data_input({**given, "data": source})))
    except InputError as error:
        return SiteData(name, file or name, None, str(error))


def _divided(data: Loaded, by: str, given: Fields) -> Iterator[SiteData]:
    frame, file = data.frame, str(data.origin["file"])
    column = spelt_as_in(frame.columns, by.strip())
    try:
        require_columns(frame, [column], "by", as_labels=True)
    except InputError as error:
        raise InputError(f'"{file}": {error}') from None
    codes, found = pd.factorize(frame[column])
    if not len(codes):
        raise InputError(f'"{file}" has no rows.')
    if (blank := codes < 0).any():
        raise InputError(
            f'In "{file}", "{column}" is blank in {counted(blank.sum(), "row")}, the first of '
            f"them row {frame.index[blank][0]}. Every row needs its site."
        )
    _refuse_many(len(found))
    right = {
        name_key(spelling): spellings[0]
        for name, spellings in answers(frame, given, "same")
        for spelling in spellings
        if name == column
    }
    labels = [checked("by", values.name, to_text(each)) for each in found.tolist()]
    joined, names = pd.factorize(pd.Series([right.get(name_key(x), x) for x in labels]))
    codes = joined[codes]
    ends = np.cumsum(np.bincount(codes))
    for name, rows in zip(names, np.split(np.argsort(codes, kind="stable"), ends), strict=False):
        problem = "Its name is that of a summary." if is_summary(name) and len(rows) == 1 else None
        yield SiteData(name, file, Loaded(part_of(frame, rows, file), data.origin), problem)


def _refuse_namesakes(sites: list[SiteData]) -> None:
    first: dict[str, SiteData] = {}
    alike = near_namesakes(site.name for site in sites)
    for site in sites:
        other = first.setdefault(name_key(alike.get(site.name, site.name)), site)
        if other is site:
            continue
        if other.source == site.source and other.name != site.name:
            raise InputError(
                f'"{site.source}" has both the sites "{other.name}" and "{site.name}". If they '
                f'are one, add "COLUMN = {other.name}, {site.name}" to `same`. If not, give them '
                "names that differ more."
            )
        raise InputError(
            f'The site "{site.name}" appears twice: in "{other.source}" and in "{site.source}". '
            "Give each site once, with all its rows in one file."
        )


def _with_column_problems(sites: list[SiteData]) -> list[SiteData]:
    """A file with other columns than most may be of another study, or of another version."""
    headers = [frozenset(map(name_key, s.data.frame.columns if s.data else ())) for s in sites]
    if len(times := Counter(filter(None, headers))) < 2:
        return sites
    [(usual, _)] = times.most_common(1)
    model = sites[headers.index(usual)]
    assert model.data
    checked_sites = []
    for site, header in zip(sites, headers, strict=True):
        if site.data and header and header != usual:
            lacks = [name for name in model.data.frame.columns if name_key(name) not in header]
            extra = [name for name in site.data.frame.columns if name_key(name) not in usual]
            faults = [
                f"it {verb} {quoted(n)}" for verb, n in (("lacks", lacks), ("has", extra)) if n
            ]
            problem = (
                f'"{site.source}" has other columns than "{model.source}": {"; ".join(faults)}.'
            )
            site = replace(site, problem=problem)
        checked_sites.append(site)
    return checked_sites
