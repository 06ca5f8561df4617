import pytest

from evidence.report.text import render
from evidence.report.views.overview import overview


@pytest.mark.parametrize(("width", "tables"), [(80, 2), (110, 1)])
def test_the_overview_folds_rather_than_wraps(sample, width, tables):
    lab = sample.report()
    parts = [part.splitlines() for part in render([overview(lab)], width).split("\n\n")]
    assert len(parts) == tables
    for lines in parts:
        assert [line.split()[0] for line in lines[2:]] == [each.effect for each in lab.effects]
        assert max(map(len, lines)) <= width
    assert parts[0][0].split()[:2] == ["Effect", "Reading"]
