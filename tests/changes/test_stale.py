"""Changes that were prepared before someone else's, or are sent twice."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from evidence import Ledger, LedgerError, StaleError
from tests.store.tools import MEANS, csv_of, t_test


@pytest.fixture
def late(lab):
    """A writer who saw entry 2: result 1 of study A and result 2 of study B."""
    lab.log("e", study="A", date="2020", **MEANS)
    lab.log("e", study="B", **t_test(2))
    return lab.having_seen(2)


@pytest.mark.parametrize(
    ("first", "second", "shown"),
    [
        ({"sd1": 3}, {"mean1": 6}, "sd1 is now 3, not 2"),
        ({"notes": "x"}, {"notes": "y"}, 'notes is now "x", not blank'),
        ({"date": "2021"}, {"date": "2022"}, 'date is now "2021", not "2020"'),
        ({"moderators": {"m": "a"}}, {"moderators": {"m": "b"}}, 'moderator m is now "a"'),
        ({"study": "B"}, {"date": "2022"}, "Result 1 was moved to another study"),
    ],
)
def test_the_later_of_two_amendments_is_shown_the_first(lab, late, first, second, shown):
    lab.amend(1, reason="first", **first)
    with pytest.raises(StaleError, match=r"entry 3, by tester") as refusal:
        late.amend(1, reason="second", **second)
    assert shown in str(refusal.value)
    assert lab.provenance().entry == 3


def test_amendments_to_different_fields_both_stand(lab, late):
    lab.amend(1, sd1=3, lab="L", moderators={"m": "a"}, reason="first")
    late.amend(1, notes="n", date="2021", moderators={"k": "b"}, reason="second")
    now = lab.show(1)
    assert (now.input["sd1"], now.lab, now.notes, now.date) == (3, "L", "n", "2021")
    assert now.moderators == {"m": "a", "k": "b"}


def test_of_simultaneous_amendments_none_is_lost_unseen(db, lab, late):
    start = threading.Barrier(4)

    def amend(field):
        start.wait()
        try:
            Ledger(db).having_seen(2).amend(1, reason="r", **MEANS | {field: 9})
        except StaleError:
            return None
        return field

    with ThreadPoolExecutor(4) as pool:
        [saved] = filter(None, pool.map(amend, ["mean1", "sd1", "mean2", "sd2"]))
    assert lab.show(1).input == MEANS | {saved: 9}


def test_a_key_serves_once(lab, late):
    lab.having_seen(2, key="k").amend("A", rename="C", reason="r")
    with pytest.raises(StaleError, match="saved already, as entry 3"):
        lab.having_seen(2, key="k").amend("A", rename="C", reason="r")


def test_a_name_means_what_it_meant(lab, late):
    lab.amend("A", rename="Old", reason="r")
    lab.log("e", study="A", **t_test(3))
    late.amend("A", lab="L", reason="r")
    assert (lab.show("Old").lab, lab.show("A").lab) == ("L", None)
    for write in (late.register, lambda effect, study: late.log(effect, study, **t_test(4))):
        with pytest.raises(StaleError, match='name is now "Old"'):
            write("f", study="A")


def test_an_effects_description_is_not_replaced_unseen(lab, late):
    lab.effect("e", description="first", rename="f")
    with pytest.raises(StaleError, match='description is now "first"'):
        late.effect("e", description="second")
    assert late.effect("e", positive="more").effect == "f"


@pytest.mark.parametrize("what", [1, "A"])
def test_amending_what_was_retracted_says_so(lab, late, what):
    lab.retract(what, reason="r")
    with pytest.raises(StaleError, match="was retracted"):
        late.amend(1, notes="n", reason="r")
    assert "is retracted" in lab.amend(1, notes="n", reason="r").remarks[0]


def test_a_retraction_takes_only_what_was_seen(lab, late):
    lab.log("f", study="A", **t_test(3))
    lab.amend(2, stat="t(38) = 2.2", reason="r")
    with pytest.raises(StaleError, match="result 3 too"):
        late.retract("A", reason="r", confirm=True)
    with pytest.raises(StaleError, match=r"t\(38\) = 2.2"):
        late.retract(2, reason="r")


def test_an_update_does_not_revert_a_later_correction(lab, late):
    lab.amend(2, stat="t(38) = 2.5", reason="r")
    with pytest.raises(StaleError, match="Result 2 was amended"):
        late.import_(csv_of([("e", "B", 2), ("e", "C", 3)]), update=True)
    assert lab.provenance().entry == 3


def test_a_ledger_opened_for_reading_refuses_every_change(sample, tmp_path):
    sample.backup("other.db")
    Ledger("other.db").log("e", study="A", **MEANS)
    reader, before = Ledger(read_only=True), sample.provenance()
    new = Ledger("new.db", read_only=True)
    for write in (
        lambda: reader.retract(1, reason="r"),
        lambda: reader.merge("other.db"),
        new.init,
    ):
        with pytest.raises(LedgerError, match="only for reading"):
            write()
    assert reader.provenance() == before
    assert not (tmp_path / "new.db").exists()
