"""Fonts, and fitting text into a width. Lengths are in points."""

from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import FT2Font

from evidence.report.text import printable

SIZE = 8.0
# The first three have the same widths, so an SVG keeps its layout on another computer.
SANS = ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"]
_BOLD_WIDENING = 1.15  # enough for DejaVu Sans, whose bold is the widest


def width(text: str, size: float = SIZE, bold: bool = False) -> float:
    return sum(map(_advance, text)) * size * (_BOLD_WIDENING if bold else 1)


def wrap(text: str, room: float, lines: int, size: float = SIZE, bold: bool = False) -> list[str]:
    """At most so many lines. Text that needs more loses its middle: names differ at the end."""
    rest = " ".join(printable(text).split())
    done: list[str] = []
    room /= size * (_BOLD_WIDENING if bold else 1)
    while (end := _fitting(rest, room)) < len(rest):
        if len(done) == lines - 1:
            head = rest[: _fitting(rest, room / 2 - 1)] if lines == 1 else ""
            kept = _fitting(rest[::-1], room - width(head, 1) - 1)
            return [*done, f"{head}…{rest[-kept:]}"]
        space = rest.rfind(" ", end // 2, end + 1)
        end = space if space > 0 else rest.rfind("-", end // 2, end) + 1 or end
        done.append(rest[:end])
        rest = rest[end:].lstrip()
    return [*done, rest]


def font(text: str, size: float, bold: bool) -> FontProperties:
    """The usual font, backed by whichever installed ones have the letters that it lacks."""
    others = () if text.isascii() else {_family(letter) for letter in text} - {None, _usual()}
    return _font(tuple(sorted(map(str, others))), size, bold)


def undrawable(text: str) -> set[str]:
    """The letters that no installed font has."""
    return {letter for letter in text if not letter.isascii() and _family(letter) is None}


def _fitting(text: str, ems: float) -> int:
    for count, letter in enumerate(text):
        if (ems := ems - _advance(letter)) < 0:
            return max(count, 1)
    return len(text)


@cache
def _font(others: tuple[str, ...], size: float, bold: bool) -> FontProperties:
    # Backing fonts seldom have a bold face.
    weight = "bold" if bold and not others else "normal"
    return FontProperties(family=[_usual(), *others, "sans-serif"], size=size, weight=weight)


@cache
def _usual() -> str:
    installed = set(fontManager.get_font_names())
    return next(family for family in SANS if family in installed)


def _face(family: str) -> FT2Font:
    return get_font(findfont(FontProperties(family=[family])))


@lru_cache(maxsize=50_000)
def _family(letter: str) -> str | None:
    upright = (f for f in fontManager.ttflist if f.style == "normal" and f.weight == 400)
    # Matplotlib's own maths and placeholder fonts claim letters that they draw as other things.
    others = sorted({f.name for f in upright if not f.name.startswith(("cm", "STIX", "Last "))})
    families = (_usual(), "DejaVu Sans", *others)
    return next((family for family in families if ord(letter) in _letters(family)), None)


@cache
def _letters(family: str) -> frozenset[int]:
    return frozenset(_face(family).get_charmap())


@lru_cache(maxsize=50_000)
def _advance(letter: str) -> float:
    """A letter's width in ems."""
    if (family := _family(letter)) is None:
        return 1.2
    face = _face(family)
    face.set_size(100, 72)
    return face.load_char(ord(letter)).linearHoriAdvance / 65536 / 100
