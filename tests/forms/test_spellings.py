"""Input as people and their scripts naturally give it."""

import math

import numpy as np
import pandas as pd
import pytest

from evidence import Ledger
from evidence.errors import InputError, NotFoundError

SCORES = pd.DataFrame(
    {
        "ID": [1, 2, 3, 4, 5] * 2,
        "Group": list("aaaaabbbbb"),
        "Score": [1, 3, 2, 5, 4, 7, 6, 9, 8, 12],
    }
)


@pytest.mark.parametrize("blank", [math.nan, np.float32("nan"), pd.NA, pd.NaT], ids=repr)
def test_a_data_frames_blank_is_not_a_name(ledger, blank):
    blanks = dict.fromkeys(("sample", "lab", "date", "role"), blank)
    for study, r in (("a", 0.3), ("b", 0.2)):
        logged = ledger.log("e", study, r=r, n=40, moderators={"m": blank}, **blanks)
    assert (logged.sample, logged.lab, logged.date, logged.moderators) == ("b", None, None, {})
    assert logged.after.samples == 2
    with pytest.raises(InputError, match="`r` must be"):
        ledger.log("e", "c", r=blank, n=40)


def test_numpy_numbers_of_any_width():
    found = Ledger.calc(n=np.int8(16), mean=np.float16(1), sd=np.float32(2))
    assert found.d == pytest.approx(0.5)


@pytest.mark.parametrize("ratio", [25, "25", [25], (each for each in (5, 5))], ids=type)
def test_one_ratio_needs_no_list(ledger, ratio):
    assert ledger.combine(lr=ratio).log_lr == pytest.approx(math.log(25))


def test_a_list_of_effects_is_not_read_as_its_first(ledger):
    for effect in ("a", "b"):
        ledger.log(effect, "s", r=0.3, n=40)
    for method in (ledger.report, ledger.combine, ledger.replicate, ledger.meta, ledger.plan):
        with pytest.raises(NotFoundError):
            method(["a", "b"])


def test_filters(ledger):
    ledger.log("e", "a", r=0.3, n=40, lab="X")
    ledger.log("e", "b", r=0.3, n=50, lab="Y")
    assert ledger.report("e", where="lab == X").participants == 40
    for where in ("n=>45", "lab<>X", {"lab": ["X", "Y"]}):
        with pytest.raises(InputError, match="`where` takes"):
            ledger.report("e", where=where)


def test_a_bare_option_means_yes(run):
    logged = run.json("log e --study s --primary --published no --r 0.3 --n 40 --reverse")
    assert (logged["primary"], logged["published"]) == (True, False)
    assert logged["estimate"] == pytest.approx(-math.atanh(0.3))
    assert "0 samples" in run("report e --published")


def test_columns_match_whatever_their_case():
    t = (3 - 8.4) / math.sqrt((2.5 + 5.3) / 5)
    long = {"data": SCORES, "model1": "SCORE ~ 1", "model2": "score ~ group", "contrast": "a - b"}
    assert Ledger.calc(**long, design="between", where="score > 0").t == pytest.approx(t)
    paired = Ledger.calc(**long, subject="id", within="GROUP")
    wide = SCORES.pivot_table("Score", "ID", "Group")
    differences = wide.a - wide.b
    assert paired.t == pytest.approx(differences.mean() / differences.sem())
    again = Ledger.calc(**long | {"data": wide}, within="Group = A, B")
    assert again.t == pytest.approx(paired.t)


def test_an_exact_header_wins_where_two_differ_only_in_case():
    both = pd.DataFrame({"y": [1, 2, 4, 9.0], "x": [1, 2, 3, 5.0], "X": [2, 1, 5, 3.0]})
    for name in "xX":
        r = Ledger.calc(data=both, model2=f"Y ~ {name}").sizes["r"].estimate
        assert r == pytest.approx(both.y.corr(both[name]))


@pytest.mark.parametrize("design", [None, "mixed"])
def test_groups_that_reuse_participant_numbers_are_queried(design):
    with pytest.raises(InputError, match='"Group" changes within one value of "ID"'):
        Ledger.calc(data=SCORES, subject="ID", model2="Score ~ Group", design=design)
