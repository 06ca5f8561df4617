import pytest

from evidence.errors import InputError


def test_every_command_tells_a_study_from_a_result_in_the_same_way(ledger):
    ledger.log("e", "2", r=0.3, n=40)
    ledger.log("e", "other", r=0.3, n=50)
    for command in (ledger.show, lambda what: ledger.retract(what, reason="r")):
        with pytest.raises(InputError, match="'#2' for the result, or 'study:2'"):
            command("2")
    assert [ledger.show(what).study for what in ("study:2", "#2", 2, "1", "study:other")] == [
        "2",
        "other",
        "other",
        "2",
        "other",
    ]
