"""`anova`."""

from typing import Annotated, Any

import typer

from evidence.cli.console import emit, ledger
from evidence.cli.options import Correction, Json, option
from evidence.records.fields import DEFAULT_CORRECTION, FIELDS


def _field(name: str, metavar: str) -> Any:
    return option(name, metavar, FIELDS[name].help)


def anova(
    anova: Annotated[str | None, _field("anova", "FILE")] = None,
    data: Annotated[str | None, _field("data", "FILE")] = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "--model2", metavar="FORMULA", help="The terms, with --data."),
    ] = None,
    subject: Annotated[str | None, _field("subject", "COLUMN")] = None,
    within: Annotated[str | None, _field("within", "TEXT")] = None,
    where: Annotated[str | None, _field("where", "TEXT")] = None,
    design: Annotated[str | None, _field("design", "between|within")] = None,
    sheet: Annotated[str | None, _field("sheet", "NAME")] = None,
    decimal: Annotated[str | None, _field("decimal", "point|comma")] = None,
    correction: Correction = DEFAULT_CORRECTION,
    as_json: Json = False,
) -> None:
    """Give a ratio for every term of a design, with no ledger.

    Each term is tested in its own error stratum: the model with every term against the model
    without that one.

    \b
    Examples:
      evidence anova --anova table.txt
      evidence anova --data rt.csv --model "rt ~ cue * load" --subject id
    """
    analysis = ledger(None).anova(
        anova=anova,
        data=data,
        model=model,
        subject=subject,
        within=within,
        where=where,
        design=design,
        sheet=sheet,
        decimal=decimal,
        correction=correction,
    )
    emit(analysis, as_json)


COMMANDS = (anova,)
