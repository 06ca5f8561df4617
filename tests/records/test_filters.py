import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evidence.errors import InputError
from evidence.records.filters import parse_filters

# Each lab has another power of two as its n, so that a total says which labs were chosen.
LABS = {"Oslo": 16, "Bern": 32, "Lima": 64, "Smith, J.": 128, "Smith": 256, 'A; "B"': 512}
CHOICES = [
    ("lab=Oslo, Bern", 48),
    ("lab != Oslo, bern", 960),
    ("lab=Oslo, Bern, Lima; n > 20;", 96),
    ('lab="Smith, J."', 128),
    ("lab='Smith, J.', Oslo", 144),
    ('lab != "A; ""B"""', 496),
]


@pytest.fixture
def labs(ledger):
    for lab, n in LABS.items():
        ledger.log("e", f"study {n}", r=0.3, n=n, lab=lab)
    return ledger


@pytest.mark.parametrize(
    ("where", "total"),
    [*CHOICES, ({"lab": "Smith, J."}, 128), ({"lab": 'A; "B"'}, 512), ('lab="Oslo", "Rome"', 16)],
)
def test_a_filter_and_its_provenance_choose_the_same_results(labs, where, total):
    report = labs.report("e", where=where)
    assert report.participants == total
    assert labs.report("e", where=report.provenance.where).participants == total


@pytest.mark.parametrize(("where", "total"), CHOICES)
def test_raw_data_takes_the_same_text(ledger, where, total):
    rows = [{"lab": lab, "n": n, "y": at % 5} for lab, n in LABS.items() for at in range(n)]
    data = pd.DataFrame(rows)
    assert ledger.calc(data=data, model1="y ~ 0", model2="y ~ 1", where=where).n == total


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("lab=Smith, J.", 'one value write lab="Smith, J."'),
        ("lab!=Oslo, Smith,J.", '"Smith, J." is one lab'),
        ("lab=Smith, K.", 'No result here has lab "K."'),
        ("lab=Oslo, n>5", 'No result here has lab "n>5"'),
        ("lab=A; B", "Quote a value"),
        ("lab=Oslo,", "cannot read"),
        ("n>1,000", "cannot read"),
    ],
)
def test_an_unclear_list_is_refused(labs, where, message):
    with pytest.raises(InputError, match=message):
        labs.report("e", where=where)


@settings(derandomize=True, deadline=None)
@given(st.text("a ,;'\"`=<!", max_size=8))
def test_any_value_is_written_so_that_it_reads_back(value):
    (condition,) = parse_filters({"lab": value})
    assert condition.values == parse_filters(str(condition))[0].values == (value.strip(),)


def test_a_value_with_a_comma_needs_no_quotes_where_it_can_be_no_list(labs):
    labs.log("e", "Lin, 2014", r=0.3, n=1024)
    report = labs.report("e", where="study=Lin, 2014")
    assert (report.participants, report.provenance.where) == (1024, ('study="Lin, 2014"',))
