"""Figures and documents as files, in the format that the file's name asks for."""

import base64
import os
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evidence.errors import InputError
from evidence.files.outputs import save
from evidence.records.meta import Meta
from evidence.records.notation import listed
from evidence.records.paths import path_of
from evidence.records.protocol import Protocol
from evidence.records.transfers import Saved
from evidence.report import figures
from evidence.report.documents import html, latex, markdown, metafor
from evidence.report.documents.compose import compose
from evidence.report.documents.reproduction import Subject
from evidence.report.figures.sheet import pdf_pages

if TYPE_CHECKING:
    from evidence.ledger import Ledger

Destination = str | os.PathLike[str]
_FIGURES = {"docx": "png", "html": "svg", "md": "svg", "tex": "pdf"}
_SPELLINGS = {"htm": "html", "markdown": "md", "r": "R"}


def save_figure(
    sheet: figures.Sheet, output: Destination, *, titled: bool = True, overwrite: bool = False
) -> Saved:
    """Write SVG, PNG or PDF."""
    path = path_of(output)
    format = _extension(path, figures.FORMATS, "A figure is SVG, PNG or PDF")
    save({path: figures.image(sheet, format, titled=titled)}, overwrite=overwrite)
    notes = font_notes(sheet.undrawable()) if format != "svg" else ()
    return Saved(str(output), (), sheet.caption, notes)


def save_document(
    ledger: "Ledger", subject: Subject | Protocol, output: Destination, *, overwrite: bool = False
) -> Saved:
    """Write a result of `report`, `since`, `meta` or `replicate`, as `document_files` gives it."""
    path = path_of(output)
    files, notes = document_files(ledger, subject, path)
    save(files, overwrite=overwrite, folder=_folder(path))
    return Saved(str(output), tuple(map(str, files))[1:], None, notes)


def formats_for(subject: Subject | Protocol) -> list[str]:
    """The endings of the documents that this result can be."""
    return ["docx", "html", "md", "tex", *["R"] * isinstance(subject, Meta)]


def document_files(
    ledger: "Ledger", subject: Subject | Protocol, path: Path, **prior: Any
) -> tuple[dict[Path, bytes], tuple[str, ...]]:
    """A document in the format of its name, with any notes for its maker. Nothing is written.

    The document comes first. Markdown and LaTeX keep their figures in a folder beside them.
    `prior` has keywords of `Ledger.replicate`, for the replication section of an effect's report.
    """
    format = _extension(path, formats_for(subject), "The format follows the file's name")
    if isinstance(subject, Meta) and format == "R":
        return {path: metafor.script(subject).encode()}, ()
    kind = _FIGURES[format]
    images: dict[str, bytes] = {}
    seen: Counter[str] = Counter()
    undrawable: set[str] = set()

    def keep(drawn: bytes, name: str) -> str:
        if format == "html":  # As an image, an SVG keeps its ids and styles to itself.
            return f"data:image/svg+xml;base64,{base64.b64encode(drawn).decode()}"
        seen[name] += 1
        source = f"{_folder(path).name}/{name}{f'-{seen[name]}' * (seen[name] > 1)}.{kind}"
        images[source] = drawn
        return source

    def place(sheets: list[figures.Sheet], name: str) -> list[str]:
        undrawable.update(*(sheet.undrawable() for sheet in sheets if kind != "svg"))
        if kind != "pdf":
            return [keep(figures.image(sheet, kind, titled=False), name) for sheet in sheets]
        source = keep(pdf_pages(sheets), name)
        return [source, *(f"{source}#page={page}" for page in range(2, len(sheets) + 1))]

    blocks = list(compose(ledger, subject, place, prior))
    title = getattr(subject, "effect", None) or "Evidence report"
    notes = font_notes("".join(sorted(undrawable)))
    if format == "docx":
        from evidence.report.documents import word

        return {path: word.document(title, blocks, images)}, notes
    if format == "html":
        return {path: html.page(title, blocks).encode()}, notes
    text = markdown.render(blocks) if format == "md" else latex.document(blocks)
    if format == "tex" and latex.beyond_latin(text):
        notes += (
            "pdfLaTeX prints letters of other scripts as their codes. To see them, use LuaLaTeX "
            "and name a font that has them with \\setmainfont.",
        )
    beside = {path.parent / source: drawn for source, drawn in images.items()}
    return {path: text.encode(), **beside}, notes


def _folder(path: Path) -> Path:
    return path.with_name(f"{file_name(path.stem)}-figures")


def file_name(name: str) -> str:
    """A name that is safe in a path, a link and a LaTeX file."""
    return re.sub(r"\W+", "-", name)[:60].strip("-") or "evidence"


def _extension(path: Path, known: Collection[str], rule: str) -> str:
    ending = path.suffix.lower().removeprefix(".")
    if (extension := _SPELLINGS.get(ending, ending)) not in known:
        endings = listed([f".{each}" for each in known], "or")
        raise InputError(f'{rule}, so `output` must end in {endings}, unlike "{path.name}".')
    return extension


def font_notes(letters: str) -> tuple[str, ...]:
    if not letters:
        return ()
    return (
        f'No font here has the letters "{letters[:20]}", so they are drawn as boxes. Install one '
        "that has them, or use SVG, which takes the reader's fonts.",
    )
