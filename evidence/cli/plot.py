"""`plot`."""

from typing import Annotated

from evidence.cli.console import emit, ledger
from evidence.cli.options import (
    Against,
    AnyEffect,
    AsOf,
    Correction,
    Db,
    Json,
    Output,
    Overwrite,
    Prior,
    PriorD,
    option,
    switch,
    with_filters,
)
from evidence.records.fields import DEFAULT_CORRECTION


@with_filters
def plot(
    effect: AnyEffect = None,
    *,
    figure: Annotated[
        str | None,
        option("figure", "NAME", "Which figure; the trail, or with no effect the overview."),
    ] = None,
    output: Output = None,
    overwrite: Overwrite = False,
    no_title: Annotated[bool, switch("no-title", "Leave the title to a caption.")] = False,
    result: Annotated[str | None, option("result", "NUMBER", "The result, for means.")] = None,
    prior: Prior = None,
    prior_d: PriorD = None,
    against: Against = None,
    correction: Correction = DEFAULT_CORRECTION,
    where: list[str],
    as_of: AsOf = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Draw a figure as SVG, PNG or PDF.

    \b
    Figures:
      trail        the running multiplied ratio and pooled Bayes factor
      forest       each sample's estimate and ratio, and the pooled estimate
      cumulative   the pooled estimate as each sample came in
      funnel       estimates against their standard errors
      likelihood   likelihood curves, with the prior size marked
      replication  original against replication, for one effect or for all
      means        one result's condition means and the two models' fits
      overview     every effect's size, interval and reading

    The format follows the file's name, which is EFFECT-FIGURE.svg unless given.

    \b
    Examples:
      evidence plot brain-image
      evidence plot brain-image --figure forest --output forest.pdf
    """
    from evidence.report import figures, saving

    name = figure or ("means" if result else "overview" if effect is None else "trail")
    sheet = figures.draw(
        ledger(db),
        name,
        effect,
        result=result,
        prior=prior,
        prior_d=prior_d,
        against=against,
        correction=correction,
        where=where,
        as_of=as_of,
    )
    if output is None:
        output = f"{saving.file_name(effect)}-{name}.svg" if effect else f"{name}.svg"
    emit(saving.save_figure(sheet, output, titled=not no_title, overwrite=overwrite), as_json)


COMMANDS = (plot,)
