"""Commands for people to paste."""

import os
import re
import shlex
from collections.abc import Iterable

_BARE = re.compile(r"[\w./][\w./:=+-]*|-[\w-]*", re.ASCII)
# What each shell would act on inside double quotes.
_POSIX_READS = re.compile(r'["$`]|!(?!=)|\\(\\|$)')
_POWERSHELL_READS = re.compile(r"[`“”„]|\$(?![\\/ ]|$)")


def command_line(words: Iterable[object], *, windows: bool = os.name == "nt") -> str:
    """The words as one line that cmd.exe, PowerShell and POSIX shells read alike.

    A few characters, such as $, have no form that all read. A word with one is written for this
    system's usual shell.
    """
    return " ".join(_quoted(str(word), windows) for word in words)


def effect_command(name: str, effect: str | None, options: list[str]) -> str:
    """A command on an effect. One whose name would pass for an option goes last, after "--"."""
    if effect is not None:
        options = [*options, "--", effect] if effect.startswith("-") else [effect, *options]
    return command_line(["evidence", name, *options])


def _quoted(word: str, windows: bool) -> str:
    if _BARE.fullmatch(word):
        return word
    if not windows:
        return shlex.quote(word) if _POSIX_READS.search(word) else f'"{word}"'
    if _POWERSHELL_READS.search(word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return '"' + word.replace('"', '""') + '"'
