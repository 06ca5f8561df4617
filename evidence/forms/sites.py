"""One analysis of raw data, run on each site's rows alone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

from evidence.errors import InputError, nearest
from evidence.forms.batch import Batch, prepare_one
from evidence.forms.calc import calc, calculation_of
from evidence.forms.interpretation import Questions
from evidence.records import values
from evidence.records.attrition import Attrition
from evidence.records.fields import FIELDS, Group, checked, refuse_unknown
from evidence.records.notation import counted, some
from evidence.records.paths import path_of
from evidence.records.results import Calculation
from evidence.records.sites import Site, Sites, study_name
from evidence.records.values import name_key

if TYPE_CHECKING:
    from evidence.forms.tables.site_files import SiteData

_NOT_FOR_SITES = {
    "sample": "Each site is a sample of its own, so leave out `sample`.",
    "direction": "`direction` would give every site one sign, whatever it found. Use `contrast`.",
}
_MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Split:
    """How the data divides into sites, and which of them are to be left out."""

    by: str | None = None
    site: str | None = None
    skip: str | Sequence[str] = ()

    def applies(self, data: object) -> bool:
        """Whether this is data from sites, and not one study's."""
        is_folder = isinstance(data, str | PathLike) and data != "" and path_of(data).is_dir()
        several = isinstance(data, list | tuple | Mapping) or hasattr(data, "__next__")
        return is_folder or several or bool(self.skip) or (self.by, self.site) != (None, None)


WHOLE = Split()


@dataclass(frozen=True)
class Analysed:
    """One site. `batch` is None if it cannot be analysed, in which case it is `skipped`."""

    site: str
    rows: int | None
    batch: Batch | None
    skipped: bool


def calc_whole_or_sites(fields: dict[str, object], split: Split) -> Calculation | Sites:
    if not split.applies(fields.get("data")):
        return calc(fields)
    questions = Questions.taken_from(fields)
    analysed, named_by = analyse_sites(fields, split)
    sites = [site_record(each, None, questions) for each in analysed]
    return Sites(tuple(sites), named_by, ())


def site_record(
    each: Analysed, project: str | None, questions: Questions, saved: tuple[str, int] | None = None
) -> Site:
    """`saved` is what became of its result, and that result's number."""
    status, number = saved or ("analysed", None)
    study = study_name(project, each.site)
    if each.skipped or not each.batch:
        return Site(each.site, study, "skipped", None, None, None)
    result = calculation_of(each.batch, questions)
    return Site(each.site, study, status, number, Attrition.of(study, result.details), result)


def analyse_sites(
    fields: Mapping[str, object],
    split: Split,
    moderators: Mapping[str, object] | None = None,
    *,
    vouched: bool = False,
    abandoned: Collection[str] = (),
) -> tuple[list[Analysed], str]:
    """Each site's result, and how the sites got their names. Any that fails must be skipped.

    With an `effect` among the fields, the results are named, and `study` is the project.
    `vouched` says that the levels in `where` are known to be spelt rightly. A site whose
    study's key is among the `abandoned` stays out, unless it comes alone.
    """
    from evidence.forms.tables.site_files import read_sites
    from evidence.forms.tables.site_levels import excuse_absent_levels

    named = "effect" in fields
    refuse_unknown(fields, *(Group if named else (Group.SUMMARY, Group.TABLE)))
    given = {name: value for name, value in fields.items() if FIELDS[name].parse(value) is not None}
    if "data" not in given:
        raise InputError("Sites come from participant-level data. Give `data`.")
    for name in given.keys() & _NOT_FOR_SITES.keys():
        raise InputError(_NOT_FOR_SITES[name])
    sites, named_by = read_sites(given, split.by, split.site)
    skipped = _skipped(split, sites)
    read = {site.name: site.data.frame for site in sites if site.data}
    miscoded = dict(
        zip(read, excuse_absent_levels([*read.values()], given, vouched=vouched), strict=True)
    )
    project = checked("study", values.name, given["study"]) if "study" in given else None
    if len(sites) > 1:
        skipped |= {s.name for s in sites if name_key(study_name(project, s.name)) in abandoned}
    analysed, problems = [], {}
    for site in sites:
        batch, problem = None, site.problem or miscoded.get(site.name) or _doubled(site)
        if not problem:
            own = {"data": site.data} | ({"study": study_name(project, site.name)} if named else {})
            about = {"site": site.name, "project": project, "by": split.by}
            try:
                batch = prepare_one(
                    given | own, moderators, named=named, to_store=named, about=about
                )
            except InputError as error:
                problem = str(error)
        if problem and site.name not in skipped:
            problems[site.name] = problem
        rows = len(site.data.frame) if site.data else None
        analysed.append(Analysed(site.name, rows, batch, site.name in skipped))
    if problems:
        raise InputError(_refusal(problems, len(sites), saving=named))
    return analysed, named_by


def _skipped(split: Split, sites: list["SiteData"]) -> set[str]:
    known = {name_key(site.name): site.name for site in sites}
    asked = [split.skip] if isinstance(split.skip, str) else split.skip
    names = [checked("skip_site", values.name, name) for name in asked]
    for name in names:
        if name_key(name) not in known:
            raise InputError(
                f'`skip_site` names "{name}", which is not among these sites.'
                + nearest(name, known.values())
            )
    return {known[name_key(name)] for name in names}


def _doubled(site: "SiteData") -> str | None:
    """A site that was pasted in twice would have twice its participants."""
    assert site.data
    frame = site.data.frame
    half = len(frame) // 2
    if len(frame) % 2 or half < 8:
        return None
    if frame[:half].reset_index(drop=True).equals(frame[half:].reset_index(drop=True)):
        return f"It appears twice: its rows from row {frame.index[half]} on repeat those before."
    return None


def _refusal(problems: dict[str, str], sites: int, *, saving: bool) -> str:
    alike: dict[str, list[str]] = {}
    for site, problem in problems.items():
        alike.setdefault(problem, []).append(f'"{site}"')
    if len(problems) == sites > 1 and len(alike) == 1:
        return f"No site can be analysed. {next(iter(alike))}"
    lines = [f"{some(names)}: {problem}" for problem, names in alike.items()]
    if rest := [name for names in list(alike.values())[_MOST_PROBLEMS:] for name in names]:
        lines[_MOST_PROBLEMS:] = [f"And {some(rest)}."]
    return "\n".join(
        [
            f"{len(problems):,} of {counted(sites, 'site')} cannot be analysed"
            + (", so nothing was saved." if saving else "."),
            *lines,
            "Mend the data, or leave a site out with `skip_site`"
            + (" and a `reason`, which the report will give." if saving else "."),
        ]
    )
