"""The options that commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from evidence.errors import InputError
from evidence.records.fields import Field, Group, fields_of

Command = Callable[..., None]


def option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(
        f"--{name.replace('_', '-')}", metavar=metavar, help=help, show_default=False
    )


def switch(name: str, help: str) -> Any:
    return typer.Option(f"--{name}", help=help)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


Db = Annotated[str | None, option("db", "PATH", "The ledger; else EVIDENCE_DB, else evidence.db.")]
Json = Annotated[bool, switch("json", "Print JSON, with ratios as natural logs.")]
AsOf = Annotated[
    str | None, option("as_of", "ENTRY|DATE", "Read the ledger as it stood at this entry or date.")
]
Correction = Annotated[
    str, option("correction", "aicc|aic|bic", "The correction for parameters; aicc unless given.")
]
_REASON = option("reason", "TEXT", "Why, for the history.")
Reason = Annotated[str | None, _REASON]
Why = Annotated[str, _REASON]  # where a reason is required
Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
]
Overwrite = Annotated[bool, switch("overwrite", "Replace the file if it exists.")]
Prior = Annotated[str | None, option("prior", "SIZE", "The prior size in raw units.")]
PriorD = Annotated[str | None, option("prior_d", "D", "The prior size as a d.")]
Against = Annotated[str | None, option("against", "STUDY", "The study that gives the prior size.")]
EffectName = Annotated[str, argument("EFFECT", "The effect's name.")]
AnyEffect = Annotated[str | None, argument("EFFECT", "An effect's name.")]


def pairs(name: str, given: Iterable[str] | None) -> dict[str, str]:
    """A repeated NAME=VALUE option as a mapping."""
    found = {}
    for pair in given or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f'`{name}` takes NAME=VALUE, not "{pair}".')
        if (key := key.strip()) in found:
            raise InputError(f'`{name}` names "{key}" twice.')
        found[key] = value
    return found


def _with_parameters(
    command: Command, replaced: str, added: dict[str, Any], gather: Callable[..., dict[str, Any]]
) -> Command:
    """Give Typer the `added` options in place of one parameter, which `gather` then fills."""

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        chosen = {name: value for name in added if (value := given.pop(name, None)) is not None}
        command(**given, **gather(**chosen))

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = []
    for parameter in inspect.signature(command).parameters.values():
        if parameter.name != replaced:
            parameters.append(parameter.replace(kind=keyword))
        else:
            parameters += [
                inspect.Parameter(name, keyword, default=None, annotation=annotation)
                for name, annotation in added.items()
            ]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def with_fields(*groups: Group) -> Callable[[Command], Command]:
    """Turn a command's `fields` parameter into an option for each field of these groups."""
    added = _field_options(groups)

    def gather(**given: Any) -> dict[str, Any]:
        for name, repeated in given.items():
            if len(set(repeated)) > 1:
                raise InputError(f"`{name}` is given more than once.")
        return {"fields": {name: repeated[0] for name, repeated in given.items() if repeated}}

    return lambda command: _with_parameters(command, "fields", added, gather)


def _field_options(groups: tuple[Group, ...]) -> dict[str, Any]:
    def declared(field: Field) -> Any:
        choices = "|".join(field.choices)
        if len(choices) > 20:
            return option(field.name, "WORD", f"{field.help} One of: {', '.join(field.choices)}.")
        return option(field.name, choices or "VALUE", field.help)

    # Lists, because with a single value the last of a repeated option would win in silence.
    fields = [field for field in fields_of(*groups) if field.name != "effect"]
    return {field.name: Annotated[list[str] | None, declared(field)] for field in fields}


# Each option, with the condition that its value completes.
_FILTERS = {
    "lab": ("lab=", "NAME", "Only this lab's studies."),
    "role": ("role=", "original|replication", "Only results with this role."),
    "preregistered": ("preregistered=", "yes|no", "Only studies that were, or were not."),
    "published": ("published=", "yes|no", "Only studies that are, or are not."),
    "from_date": ("date>=", "DATE", "Only studies dated this or later."),
    "to_date": ("date<=", "DATE", "Only studies dated this or earlier."),
    "where": ("", "NAME=VALUE", "Any column or moderator, with = != < <= > >=. Repeatable."),
}


def with_filters(command: Command) -> Command:
    """Turn a command's `where` parameter into the filter options."""
    added = {
        name: Annotated[list[str] | None, option(name, metavar, help)]
        for name, (_, metavar, help) in _FILTERS.items()
    }

    def gather(**given: list[str]) -> dict[str, Any]:
        return {"where": [_FILTERS[name][0] + value for name in given for value in given[name]]}

    return _with_parameters(command, "where", added, gather)
