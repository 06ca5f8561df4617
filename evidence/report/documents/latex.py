"""Blocks as a LaTeX document, whose tables need only the booktabs, longtable and array packages."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from evidence.records.notation import SUPERSCRIPTS
from evidence.report import blocks
from evidence.report.blocks import Block, Picture, Table
from evidence.report.documents.columns import column_widths
from evidence.report.text import printable, with_minus

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{iftex,array,booktabs,longtable,graphicx}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
%s\else
  \usepackage{fontspec} %% For other scripts, add \setmainfont with a font that has them.
  \tracinglostchars=3
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\raggedright
\begin{document}

"""
_GREEK = {
    unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda').upper()}"): name
    for name in (
        "alpha",
        "beta",
        "delta",
        "eta",
        "lambda",
        "mu",
        "pi",
        "rho",
        "sigma",
        "tau",
        "chi",
    )
}
_SYMBOLS = {"×": "times", "√": "surd", "≤": "leq", "≥": "geq", "†": "dagger", "∞": "infty"}
_NAMED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater"}
_NAMED |= {"|": "bar", '"': "quotedbl", "`": "asciigrave"}
_ESCAPES = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "{}$&#%_"},
        # After a line's end or an \item, these would be read as its options.
        **{letter: f"{{{letter}}}" for letter in "[]*"},
        **{letter: f"\\text{name}{{}}" for letter, name in _NAMED.items()},
        **{letter: f"$\\{name}$" for letter, name in _SYMBOLS.items()},
        "−": "$-$",
    }
)
# A Greek letter on its own is a symbol; among others it is part of a name.
_SYMBOL = re.compile(f"(?<![\u0370-\u03ff])[{''.join(_GREEK)}](?![\u0370-\u03ff])")
_LIGATURE = re.compile(r"([-',])(?=\1)")
_RAISED = re.compile(f"[{SUPERSCRIPTS}]+")
_LONG_WORD = re.compile(r"\S{24,}")
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789")
# About how many letters of small type fill a line, and what the gap between columns takes.
_LINE, _GAP = 104, 3
_LEVELS = {1: "section", 2: "subsection"}


def document(content: Iterable[Block]) -> str:
    body = "\n\n".join(filter(None, map(_block, content)))
    # pdfLaTeX would stop at a letter that it does not know, so there it prints the letter's code.
    codes = "".join(
        f"  \\ifcsname u8:\\detokenize{{{letter}}}\\endcsname\\else"
        f"\\DeclareUnicodeCharacter{{{ord(letter):04X}}}{{{{[U+{ord(letter):04X}]}}\\allowbreak}}"
        "\\fi\n"
        for letter in sorted(set(body))
        if not letter.isascii()
    )
    return f"{_PREAMBLE % codes}{body}\n\n\\end{{document}}\n"


def beyond_latin(source: str) -> bool:
    return any(letter >= "\u0250" and letter not in "–—‘’“”…" for letter in set(source))


def _block(block: Block) -> str:
    match block:
        case blocks.Heading(text, level):
            return f"\\{_LEVELS.get(level, 'subsubsection')}*{{{_text(text)}}}"
        case blocks.Paragraph(text, style):
            look = {"lead": r"\bfseries ", "note": r"\footnotesize "}.get(style)
            return f"{{{look}{_text(text)}\\par}}" if look else _text(text)
        case blocks.Prose(spans, hanging):
            return r"\hangindent=2em " * hanging + "".join(map(_span, spans))
        case blocks.Code(text):
            typed = (_escaped(printable(line)) for line in text.splitlines())
            lines = (line.replace("'", r"\textquotesingle{}") for line in typed)
            return "{\\ttfamily\\small " + "\\par\n".join(lines) + "\\par}"
        case blocks.Bullets(items):
            return _list("itemize", [f"\\item {_text(item)}" for item in items])
        case blocks.Facts(items):
            return "\\\\\n".join(f"\\textbf{{{_text(k)}:}} {_text(v)}" for k, v in items)
        case Table():
            return _table(block) if block.rows else ""
        case Picture(source, _, caption):
            source, _, page = source.partition("#")
            fit = r"width=\linewidth,height=0.88\textheight,keepaspectratio" + f",{page}" * bool(
                page
            )
            return (
                f"\\begin{{minipage}}{{\\linewidth}}\n\\includegraphics[{fit}]{{{source}}}\\par\n"
                f"{{\\footnotesize {_text(caption)}\\par}}\n\\end{{minipage}}\\bigskip"
            )


def _list(kind: str, items: list[str]) -> str:
    return "\n".join([f"\\begin{{{kind}}}", *items, f"\\end{{{kind}}}"]) if items else ""


def _table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return " & ".join(map(_text, cells)) + r" \\"

    lines = [
        f"{{\\small\\begin{{longtable}}{{@{{}}{_columns(table)}@{{}}}}",
        *(r"\toprule", row(table.headers), r"\midrule\endhead", r"\bottomrule\endfoot"),
        *map(row, table.rows),
        r"\end{longtable}}",
    ]
    return "\n".join(lines)


def _columns(table: Table) -> str:
    """Plain columns if they fit the page. Otherwise headers wrap, and text shares what is left."""
    widths = column_widths(table, _LINE, _GAP)
    columns = zip(table.headers, *table.rows, strict=True)
    if all(max(map(len, each)) < width for each, width in zip(columns, widths, strict=True)):
        return table.align
    ragged = {"l": "raggedright", "r": "raggedleft"}
    return "".join(
        f">{{\\{ragged[side]}\\arraybackslash}}p{{{width / _LINE:.3f}\\linewidth}}"
        for side, width in zip(table.align, widths, strict=True)
    )


def _span(text: str) -> str:
    if isinstance(text, blocks.Italic):
        return f"\\textit{{{_text(text)}}}"
    return (
        f"\\textsubscript{{{_text(text)}}}" if isinstance(text, blocks.Subscript) else _text(text)
    )


def _text(text: str) -> str:
    # A null, which `printable` leaves none of, marks where a very long word may break.
    text = _LONG_WORD.sub(lambda word: re.sub(r"(.{8})", "\\1\0", word[0]), printable(text))
    text = _escaped(with_minus(text)).replace("\0", r"\allowbreak{}")
    text = _SYMBOL.sub(lambda letter: f"$\\{_GREEK[letter[0]]}$", text)
    return _RAISED.sub(lambda run: f"\\textsuperscript{{{run[0].translate(_LOWERED)}}}", text)


def _escaped(text: str) -> str:
    return _LIGATURE.sub(r"\1\\kern0pt{}", text.translate(_ESCAPES))
