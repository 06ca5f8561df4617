"""`plot`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evidence.cli.console import Console
from evidence.records.fields import DEFAULT_CORRECTION

if TYPE_CHECKING:
    from evidence.records.filters import Where

FIGURES = """\
Figures:
  trail        the running Bayes factors, adjusted and pooled, and the product
  forest       each sample's estimate and ratio, and the pooled estimate
  cumulative   the pooled estimate as each sample came in
  funnel       estimates against their standard errors
  bubble       estimates against the numeric moderator --by, with its line
  likelihood   likelihood curves, with the prior size marked
  replication  original against replication, for one effect or for all
  means        one result's condition means and the two models' fits
  overview     every effect's size, interval and reading"""


def plot(
    console: Console,
    effect: str | None = None,
    *,
    figure: str | None = None,
    output: str | None = None,
    overwrite: bool = False,
    no_title: bool = False,
    result: str | None = None,
    by: str | None = None,
    raw: bool = False,
    prior: str | None = None,
    prior_d: str | None = None,
    against: str | None = None,
    correction: str = DEFAULT_CORRECTION,
    where: Where = None,
    as_of: str | None = None,
) -> None:
    """Draw a figure as SVG, PNG or PDF.

    The format follows the file's name, which is EFFECT-FIGURE.svg unless given.

    figure (NAME): Which figure; the trail, or with no effect the overview.
    no_title: Leave the title to a caption.
    result (NUMBER): The result, for means.
    by (COLUMN): Group a forest by unselected, or by another column or a moderator; or a bubble
        plot's moderator.
    raw: Draw the forest in the measure's own units.
    """
    from evidence.report import figures, saving

    usual = "overview" if effect is None else "trail"
    name = figure or ("means" if result else "forest" if by or raw else usual)
    sheet = figures.draw(
        console.ledger,
        name,
        effect,
        result=result,
        by=by,
        raw=raw,
        prior=prior,
        prior_d=prior_d,
        against=against,
        correction=correction,
        where=where,
        as_of=as_of,
    )
    if output is None:
        output = f"{saving.file_name(effect)}-{name}.svg" if effect else f"{name}.svg"
    console.emit(saving.save_figure(sheet, output, titled=not no_title, overwrite=overwrite))
