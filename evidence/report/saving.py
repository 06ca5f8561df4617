"""Figures and documents as files, in the format that the file's name asks for."""

import os
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from evidence.errors import InputError
from evidence.files.outputs import save
from evidence.records.notation import listed
from evidence.records.paths import path_of
from evidence.records.transfers import Saved
from evidence.report import figures
from evidence.report.documents import compose, latex, markdown

if TYPE_CHECKING:
    from evidence.ledger import Ledger

Destination = str | os.PathLike[str]
_DOCUMENTS = {"html": "html", "htm": "html", "md": "md", "markdown": "md", "tex": "tex"}


def save_figure(
    sheet: figures.Sheet, output: Destination, *, titled: bool = True, overwrite: bool = False
) -> Saved:
    """Write SVG, PNG or PDF."""
    path = path_of(output)
    format = _extension(path, figures.FORMATS, "A figure is SVG, PNG or PDF")
    save({path: figures.image(sheet, format, titled=titled)}, overwrite=overwrite)
    notes = _font_notes(sheet.undrawable()) if format != "svg" else ()
    return Saved(str(output), (), sheet.caption, notes)


def save_document(
    ledger: "Ledger", subject: compose.Subject, output: Destination, *, overwrite: bool = False
) -> Saved:
    """Write a result of `report` or `since` as HTML, Markdown or LaTeX.

    HTML is one file. The others keep their figures in a folder beside them.
    """
    path = path_of(output)
    format = _DOCUMENTS[_extension(path, _DOCUMENTS, "A report is HTML, Markdown or LaTeX")]
    if format == "html":
        save({path: compose.as_html(ledger, subject).encode()}, overwrite=overwrite)
        return Saved(str(output), (), None, ())

    folder = path.with_name(f"{file_name(path.stem)}-figures")
    kind = "svg" if format == "md" else "pdf"
    files: dict[Path, bytes] = {}
    seen: Counter[str] = Counter()
    undrawable: set[str] = set()

    def place(sheet: figures.Sheet, name: str) -> str:
        seen[name] += 1
        file = folder / f"{name}{f'-{seen[name]}' * (seen[name] > 1)}.{kind}"
        files[file] = figures.image(sheet, kind, titled=False)
        undrawable.update(sheet.undrawable() if kind == "pdf" else "")
        return f"{folder.name}/{file.name}"

    blocks = compose.compose(ledger, subject, place)
    text = markdown.render(blocks) if format == "md" else latex.document(blocks)
    notes = _font_notes("".join(sorted(undrawable)))
    if format == "tex" and latex.beyond_latin(text):
        notes += (
            "pdfLaTeX prints letters of other scripts as their codes. To see them, use LuaLaTeX "
            "and name a font that has them with \\setmainfont.",
        )
    save({path: text.encode(), **files}, overwrite=overwrite, folder=folder)
    return Saved(str(output), tuple(map(str, files)), None, notes)


def file_name(name: str) -> str:
    """A name that is safe in a path, a link and a LaTeX file."""
    return re.sub(r"\W+", "-", name)[:60].strip("-") or "evidence"


def _extension(path: Path, known: Collection[str], rule: str) -> str:
    if (extension := path.suffix.lower().removeprefix(".")) not in known:
        endings = listed([f".{each}" for each in known], "or")
        raise InputError(f'{rule}, so `output` must end in {endings}, unlike "{path.name}".')
    return extension


def _font_notes(letters: str) -> tuple[str, ...]:
    if not letters:
        return ()
    return (
        f'No font here has the letters "{letters[:20]}", so they are drawn as boxes. Install one '
        "that has them, or use SVG, which takes the reader's fonts.",
    )
