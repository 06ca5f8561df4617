import pytest

from evidence.files.slips import is_summary, missing_codes, near_namesakes


@pytest.mark.parametrize("label", ["Total", "grand mean", "Weighted  average:", "All labs"])
def test_summary_labels(label):
    assert is_summary(label)


@pytest.mark.parametrize("label", ["Overall (2012)", "Overall et al.", "Sumner", "P01"])
def test_names_are_not_summaries(label):
    assert not is_summary(label)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([4.2, 6.1, -99, None], {-99}),
        ([350, 1200, 800, -99], {-99}),
        ([-1.2, 0.4, -999], {-999}),
        ([1, 7, 4, -9], {-9}),
        ([1, 5, 97, 98, 99], {97, 98, 99}),
        ([18, 77, 90, 999], {999}),
        ([450, 999, 700], set()),
        ([55, 99, 70], set()),
        ([-120, -99, 40], set()),
        ([-9, 4, 15], set()),
        ([-9, -2, 1.5], set()),
        ([99, 99], set()),
    ],
)
def test_missing_codes(values, codes):
    assert missing_codes(values) == codes


@pytest.mark.parametrize(
    "pair",
    [("valid", "valid."), ("nonword", "non-word"), ("Li 2001", "Li, (2001)"), ("no go", "no_go")],
)
def test_names_that_differ_in_punctuation(pair):
    assert near_namesakes([*pair, "other"]) == {pair[1]: pair[0]}


@pytest.mark.parametrize(
    "names",
    [
        ("CS+", "CS-", "CS"),
        ("1.5 mg", "15 mg"),
        ("T1", "T-1"),
        ("<5", ">5"),
        ("?", "!"),
        ("a", "A"),
    ],
)
def test_names_that_differ_in_more_or_less(names):
    assert near_namesakes(names) == {}
