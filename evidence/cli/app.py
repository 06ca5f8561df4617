"""The application, and how it reports errors. A command is built only when it is called."""

import re
from pathlib import PurePath
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from evidence.cli.commands import COMMANDS
from evidence.cli.parser import DB, callback
from evidence.errors import EvidenceError, nearest
from evidence.options import with_flags
from evidence.records.fields import FIELDS
from evidence.version import __version__


def _typer(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, **settings
    )


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            ctx.fail(f'There is no command "{cmd_name}".{nearest(cmd_name, COMMANDS)}')
        if cmd_name not in self.commands:
            single = _typer()
            single.command(cmd_name)(callback(COMMANDS[cmd_name]))
            self.commands[cmd_name] = typer.main.get_command(single)
        return self.commands[cmd_name]

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        return super().resolve_command(ctx, _with_each_file(_with_yes(args)))

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        summaries = [each.description.partition("\n")[0] for each in COMMANDS.values()]
        with formatter.section("Commands"):
            formatter.write_dl(list(zip(COMMANDS, summaries, strict=True)))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except EvidenceError as error:
            from evidence.report.text import printable

            options = [option.name for option in COMMANDS[ctx.invoked_subcommand].options]
            lines = with_flags(_without_passwords(str(error)), options).splitlines()
            typer.echo("Error: " + "\n".join(map(printable, lines)), err=True)
            raise typer.Exit(1) from None
        except Exception as error:
            # A usage error, whose class Typer does not export, quotes the words that it was given.
            if isinstance(message := getattr(error, "message", None), str):
                error.message = _without_passwords(message)  # type: ignore[attr-defined]
            raise


def _without_passwords(message: str) -> str:
    """For a database's address that was typed in the wrong place, and is being quoted back."""
    return re.sub(r"(://?[^:/\s]*:)\S*(?=@)|([?&]\w*password=)[^\s\"]*", r"\1\2***", message)


def _with_yes(words: list[str]) -> list[str]:
    """Read a bare --primary as --primary yes; Typer has no options whose value may be absent."""
    flags = {f"--{name}" for name, field in FIELDS.items() if field.choices == ("yes", "no")}
    return [
        f"{word}=yes" if word in flags and following.startswith("-") else word
        for word, following in zip(words, [*words[1:], "-"], strict=False)
    ]


def _with_each_file(words: list[str]) -> list[str]:
    """Read --data a.csv b.csv, which is what a shell makes of *.csv, as --data for each."""
    spelt: list[str] = []
    for word in words:
        ending = PurePath(spelt[-1]).suffix.lower() if spelt[-2:-1] == ["--data"] else ""
        is_another = ending and word.lower().endswith(ending) and not word.startswith("-")
        spelt += ["--data", word] if is_another else [word]
    return spelt


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"evidence {__version__}")
        raise typer.Exit


app = _typer(
    cls=_Commands, no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.callback()
def _evidence(
    ctx: typer.Context,
    db: Annotated[str | None, typer.Option(metavar=DB.metavar, help=DB.help)] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A lab's ledger of studies, likelihood ratios and cumulative replication evidence.

    Start with: evidence demo
    """
    ctx.obj = db
