"""The page that every figure is drawn on. Places are in points from its top left corner.

Layout is worked out from the widths of the text, which is quicker than a layout engine.
"""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from evidence.report.figures import lettering
from evidence.report.figures.lettering import SIZE

WIDTH = 504.0  # 178 mm, two columns of a journal
MARGIN = 6.0
LINE = 10.0
SMALL = 7.0
# Blue and vermilion stay apart in every kind of colour blindness, and in lightness.
INK, MUTED, RULE, WASH = "#1c2430", "#5a6472", "#b9c1cb", "#f1f4f7"
BLUE, PALE_BLUE, VERMILION = "#0b4f8a", "#d7e5f2", "#dd6b1d"

Style = dict[str, Any]
Ticks = Sequence[tuple[float, str]]

_SETTINGS: Any = {
    "font.family": "sans-serif",
    "font.sans-serif": lettering.SANS,
    "font.size": SIZE,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "evidence",
    "pdf.fonttype": 42,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": False,
    "axes.facecolor": "none",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": None,
    "savefig.dpi": 300,
}
# Without its date, the same figure is the same file.
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
FORMATS = ("svg", "png", "pdf")
_MOST_PIXELS = 40e6
_LOCK = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """Matplotlib's settings and fonts are shared by all threads, so one draws at a time."""
    with _LOCK, mpl.rc_context(_SETTINGS):
        yield


class Sheet(Figure):
    """A matplotlib figure with a `caption`. `top` is where the space under its title starts."""

    def __init__(self, title: str, subtitle: str, caption: str, height: float) -> None:
        titles = lettering.wrap(title, WIDTH - 2 * MARGIN, 2, 11, bold=True)
        self.caption = caption
        self.top = MARGIN + 13 * len(titles) + 14
        self.height = self.top + height + MARGIN
        super().__init__((WIDTH / 72, self.height / 72), facecolor="white")
        for at, line in enumerate(titles):
            self.write(MARGIN, MARGIN + 6 + 13 * at, line, size=11, bold=True)
        [subtitle] = lettering.wrap(subtitle, WIDTH - 2 * MARGIN, 1)
        self.write(MARGIN, self.top - 7, subtitle, color=MUTED)
        self._heading = list(self.texts)

    def write(
        self,
        x: float,
        y: float,
        text: str,
        align: str = "left",
        *,
        size: float = SIZE,
        bold: bool = False,
        color: str = INK,
        upward: bool = False,
    ) -> None:
        """One line of text. `y` is its middle or, if it runs `upward`, the point aligned to."""
        drop = 0.35 * size
        self.text(
            *self._place(*((x + drop, y) if upward else (x, y + drop))),
            text,
            fontproperties=lettering.font(text, size, bold),
            color=color,
            horizontalalignment=align,
            rotation=90 * upward,
            rotation_mode="anchor",
            parse_math=False,
        )

    def line(self, xs: Sequence[float], ys: Sequence[float], **style: Any) -> None:
        places = zip(*map(self._place, xs, ys), strict=True)
        self.add_artist(Line2D(*places, **{"color": MUTED, "lw": 0.6, **style}))

    def box(self, x: float, y: float, width: float, height: float, color: str) -> None:
        corner, shares = self._place(x, y + height), (width / WIDTH, height / self.height)
        self.add_artist(Rectangle(corner, *shares, facecolor=color, lw=0, zorder=-1))

    def key(self, x: float, y: float, entries: Sequence[tuple[str, Style | str]]) -> None:
        """A legend on one line. Each label has a line's style, or the colour of an area."""
        for label, style in entries:
            if isinstance(style, str):
                self.box(x + 5, y - 3.5, 11, 7, style)
            else:
                self.line([x, x + 8, x + 16], [y] * 3, markevery=[1], **style)
            self.write(x + 20, y, label, size=SMALL, color=MUTED)
            x += 30 + lettering.width(label, SMALL)

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        """Axes with no ticks, until `across` and `upward` give them some."""
        corner = self._place(left, top + height)
        axes = self.add_axes((*corner, width / WIDTH, height / self.height))
        axes.xaxis.set_visible(False)
        axes.yaxis.set_visible(False)
        return axes

    def locate(self, axes: Axes, x: float, y: float) -> tuple[float, float]:
        """The place on the sheet of a point of the data."""
        across, up = (axes.transData - self.transFigure).transform((x, y))
        return across * WIDTH, (1 - up) * self.height

    def across(self, axes: Axes, ticks: Ticks, label: str = "") -> None:
        """The horizontal axis, which takes 30 points under the panel."""
        floor = axes.get_ylim()[0]
        for value, text in ticks:
            x, y = self.locate(axes, value, floor)
            self.line([x, x], [y, y + 3])
            self.write(x, y + 9, text, "center", size=SMALL)
        if label:
            x, y = self.locate(axes, sum(axes.get_xlim()) / 2, floor)
            [label] = lettering.wrap(label, 2 * (min(x, WIDTH - x) - MARGIN), 1)
            self.write(x, y + 22, label, "center")

    def upward(self, axes: Axes, ticks: Ticks, label: str = "") -> None:
        edge = axes.get_xlim()[0]
        for value, text in ticks:
            x, y = self.locate(axes, edge, value)
            self.line([x - 3, x], [y, y])
            self.write(x - 5, y, text, "right", size=SMALL)
        if label:
            x, y = self.locate(axes, edge, sum(axes.get_ylim()) / 2)
            self.write(x - room_for(ticks) + 5, y, label, "center", upward=True)

    @property
    def size_without_title(self) -> tuple[float, float]:
        """In inches."""
        width, height = self.get_size_inches().tolist()
        return width, height * (1 - self.top / self.height)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with house_style():
            super().savefig(*args, **kwargs)

    def undrawable(self) -> str:
        """The letters that no installed font has, and that a PNG or PDF would show as boxes."""
        return "".join(sorted(lettering.undrawable("".join(map(Text.get_text, self.texts)))))

    def _repr_svg_(self) -> str:
        return svg(self)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        return x / WIDTH, 1 - y / self.height


def room_for(ticks: Ticks) -> float:
    """What a vertical axis with these ticks and a label takes to the left of its panel."""
    return 20 + max((lettering.width(text, SMALL) for _, text in ticks), default=0)


def blank(title: str, subtitle: str, reason: str) -> Sheet:
    """In place of a figure that has nothing to show."""
    sheet = Sheet(title, subtitle, f"{subtitle}. {reason}", 60)
    sheet.box(MARGIN, sheet.top + 6, WIDTH - 2 * MARGIN, 54, WASH)
    sheet.write(WIDTH / 2, sheet.top + 33, reason, "center", color=MUTED)
    return sheet


def image(sheet: Sheet, format: str, *, titled: bool = True) -> bytes:
    """The file. Journals set the title in the caption, so it can be cut off."""
    file = io.BytesIO()
    _save(sheet, file, titled, format=format, metadata=_METADATA[format])
    return file.getvalue()


def pdf_pages(sheets: Sequence[Sheet]) -> bytes:
    """One PDF of untitled pages, which share its fonts: embedding those is slow."""
    from matplotlib.backends.backend_pdf import PdfPages

    file = io.BytesIO()
    with house_style(), PdfPages(file, metadata=_METADATA["pdf"]) as pages:
        for sheet in sheets:
            _save(sheet, pages, False, format="pdf")
    return file.getvalue()


def _save(sheet: Sheet, file: Any, titled: bool, **options: Any) -> None:
    width, height = sheet.get_size_inches()
    dpi = min(300, int((_MOST_PIXELS / width / height) ** 0.5))
    crop = None if titled else Bbox.from_bounds(0, 0, *sheet.size_without_title)
    with house_style(), warnings.catch_warnings():
        # An SVG takes its letters from the reader's fonts; `undrawable` speaks for the others.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for text in sheet._heading:
            text.set_visible(titled)
        sheet.savefig(file, dpi=dpi, bbox_inches=crop, **options)
        for text in sheet._heading:
            text.set_visible(True)


def svg(sheet: Sheet) -> str:
    return image(sheet, "svg").decode()
