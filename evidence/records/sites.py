"""What `log` and `calc` return for a study that ran at several sites."""

from dataclasses import field
from typing import TYPE_CHECKING

from evidence.records.attrition import MISSING_VALUES, Attrition
from evidence.records.base import Record
from evidence.records.report import Report
from evidence.records.results import Calculation

if TYPE_CHECKING:
    import pandas as pd


def study_name(project: str | None, site: str) -> str:
    """A bare number would be taken for a result's, so it is called a site."""
    site = f"Site {site}" if site.isdecimal() else site
    return f"{project}: {site}" if project else site


class Site(Record):
    """`status` is added, amended, unchanged or skipped; from `calc`, analysed or skipped.

    `id` is the number of its result. A skipped site has no `attrition` and no `result`.
    """

    site: str
    study: str
    status: str
    id: int | None
    attrition: Attrition | None
    result: Calculation | None = field(repr=False)


class Sites(Record):
    """Each site's result. `entry` is None if nothing was saved, and `after` is None from `calc`."""

    rows_field = "sites"

    sites: tuple[Site, ...]
    named_by: str
    remarks: tuple[str, ...]
    effect: str | None = None
    entry: int | None = None
    before: Report | None = field(default=None, repr=False)
    after: Report | None = field(default=None, repr=False)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each site, with its counts of participants and its main numbers."""
        import pandas as pd

        return pd.DataFrame(map(_flat, self.sites))


def _flat(site: Site) -> dict[str, object]:
    row: dict[str, object] = {n: getattr(site, n) for n in ("site", "study", "status", "id")}
    if site.attrition and site.result:
        row |= {
            "participants": site.attrition.participants,
            MISSING_VALUES: 0,
            **site.attrition.lost,
        }
        row["analysed"] = site.attrition.analysed
        for name in ("metric", "estimate", "variance", "difference", "difference_variance"):
            row[name] = getattr(site.result, name)
        row |= {"log_lr": site.result.log_lr.aicc, "log_bf": site.result.log_bf}
    return row
