"""From a command's declared options to what Typer parses and shows as help."""

import inspect
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from evidence.cli.console import Console
from evidence.cli.start_up import load_numpy
from evidence.ledger import Ledger
from evidence.options import Kind, Option, description, flag, keywords, options_of, with_flags

DB = Option("db", "The ledger; else EVIDENCE_DB, else evidence.db.", "PATH")
_JSON = Option("json", "Print JSON, with ratios as natural logs.", kind=Kind.SWITCH)
_ALIASES = {"output": ["-o"], "model": ["--model2"]}
_LONGEST_METAVAR = 22


@dataclass(frozen=True)
class Command:
    """By default it calls the `Ledger` method of its name, and prints the result.

    `run` does so instead. It takes a `Console` and the method's keywords, and may declare further
    options in the way that the method does. `more` is help that is printed as it is written, and
    `unlisted` matches the options that it explains, which get no line of their own.
    """

    name: str
    examples: list[str]
    run: Callable[..., None] | None = None
    more: str = ""
    unlisted: str = ""
    prints_json: bool = True

    @property
    def method(self) -> Any:
        return getattr(Ledger, self.name, None) or getattr(Ledger, f"{self.name}_", None)

    @property
    def needs_ledger(self) -> bool:
        return not isinstance(vars(Ledger).get(self.name), staticmethod)

    @property
    def description(self) -> str:
        return "\n\n".join(filter(None, map(description, filter(None, (self.method, self.run)))))

    @property
    def options(self) -> list[Option]:
        found: dict[str, Option] = {}
        for function in filter(None, (self.method, self.run)):
            found |= options_of(function)
        return [*found.values(), *[DB] * self.needs_ledger, *[_JSON] * self.prints_json]


def callback(command: Command) -> Callable[..., None]:
    """A function with the signature and docstring from which Typer builds the command."""
    options = command.options

    def call(ctx: typer.Context, **given: Any) -> None:
        load_numpy()
        texts = {
            name: [str(x)] if x is True or isinstance(x, str) else x for name, x in given.items()
        }
        chosen = keywords(options, texts)
        console = Console(chosen.pop("db", ctx.obj), chosen.pop("json", False))
        with console.blaming_damage():
            if command.run:
                command.run(console, **chosen)
            else:
                ledger = [console.ledger] if command.needs_ledger else []
                console.emit(command.method(*ledger, **chosen))

    known = {option.name for option in options}
    examples = "".join(f"\n  evidence {command.name} {each}".rstrip() for each in command.examples)
    verbatim = [command.more, f"Example{'s' * (len(command.examples) > 1)}:{examples}"]
    paragraphs = [with_flags(command.description, known), *(f"\b\n{v}" for v in verbatim if v)]
    call.__doc__ = "\n\n".join(paragraphs)
    parameters = [
        inspect.signature(call).parameters["ctx"],
        *(_parameter(o, known, bool(re.fullmatch(command.unlisted, o.name))) for o in options),
    ]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _parameter(option: Option, known: Collection[str], hidden: bool) -> inspect.Parameter:
    metavar, help = option.metavar, with_flags(option.help, known)
    if len(metavar) > _LONGEST_METAVAR:
        metavar, help = "WORD", f"{help} One of: {', '.join(option.choices)}."
    help += " Repeatable." * (option.repeatable and not option.prefix)
    names = [flag(option.name), *_ALIASES.get(option.name, ())]
    shown: dict[str, Any] = {"help": help, "show_default": False, "hidden": hidden}
    annotation: Any
    if option.positional:
        annotation = Annotated[str | None, typer.Argument(metavar=metavar, **shown)]
    elif option.kind is Kind.SWITCH:
        annotation = Annotated[bool | None, typer.Option(*names, **shown)]
    else:  # A list, so that `keywords` sees an option that is given twice.
        annotation = Annotated[list[str] | None, typer.Option(*names, metavar=metavar, **shown)]
    default = inspect.Parameter.empty if option.required else None
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(option.name, kind, default=default, annotation=annotation)
