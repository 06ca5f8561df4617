"""The widths of a table's columns on a printed page."""

from evidence.report.blocks import Table


def column_widths(table: Table, line: float, gap: float) -> list[float]:
    """In letters, of which `line` fill the page. Headers wrap if need be, and then text does."""
    cells = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
    room = line - gap * (len(cells) - 1)
    whole = [float(max(pair) + 1) for pair in zip(cells, map(len, table.headers), strict=True)]
    if sum(whole) <= room:
        return whole
    words = (max(map(len, header.split() or [""])) for header in table.headers)
    widths = [float(max(pair) + 1) for pair in zip(cells, words, strict=True)]
    texts = sorted(
        (at for at, side in enumerate(table.align) if side == "l"), key=widths.__getitem__
    )
    left = room - sum(widths) + sum(widths[at] for at in texts)
    for done, at in enumerate(texts):
        widths[at] = min(widths[at], max(left / (len(texts) - done), 8))
        left -= widths[at]
    return widths
