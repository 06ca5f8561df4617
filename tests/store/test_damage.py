"""A stored value that has changed, though the file is still a sound database."""

import random
import struct
from pathlib import Path

import pytest

from evidence import Ledger, LedgerError
from evidence.store import chain, verify
from tests.store.tools import MEANS, csv_of, files_in, sql, tamper

HALVED = "UPDATE results SET variance = variance / 2 WHERE id = 2"


@pytest.fixture
def two(lab):
    lab.log("e", study="a", **MEANS)
    lab.log("e", study="b", **{**MEANS, "mean1": 4.5})
    Ledger("other.db").log("f", study="c", lr=2)
    return lab


def whole_ledger_uses(ledger):
    return (
        ledger.backup,
        lambda: ledger.copy("copy.db"),
        lambda: ledger.merge("other.db"),
        lambda: ledger.merge("other.db", dry_run=True),
    )


def test_nothing_is_reported_written_or_copied_after_a_change(db, two):
    assert two.report("e").samples == 2  # what was sound a moment ago is not taken on trust
    tamper(db, "results", HALVED)
    before = files_in()
    for use in (
        *(two.report, two.list, two.export, lambda: two.meta("e")),
        *(lambda: two.log("e", study="c", lr=2), lambda: two.retract(1, reason="r")),
        *whole_ledger_uses(two),
    ):
        with pytest.raises(LedgerError, match=r"damaged.* at entry 2"):
            use()
    assert files_in() == before
    assert two.report("e", as_of=1).samples == 1
    with pytest.raises(LedgerError, match="at entry 2"):
        two.report("e")


def test_copies_and_merges_verify_a_ledger_of_any_size(db, two, monkeypatch):
    monkeypatch.setattr(verify, "ALWAYS_VERIFIED", 1)
    tamper(db, "results", HALVED)
    assert two.report("e").samples == 2
    for use in (*whole_ledger_uses(two), lambda: Ledger("other.db").merge(db)):
        with pytest.raises(LedgerError, match="at entry 2"):
            use()


def test_one_flipped_bit_among_2000_results_is_found(ledger):
    ledger.import_(csv_of([(f"e{n % 200}", f"s{n}", n / 500) for n in range(2000)]))
    ledger.amend(1, notes="A second version is not another result.", reason="r")
    [(variance,)] = sql("evidence.db", "SELECT variance FROM results WHERE id = 1234")
    data = bytearray(Path("evidence.db").read_bytes())
    data[data.index(struct.pack(">d", variance)) + 7] ^= 1
    Path("evidence.db").write_bytes(data)
    with pytest.raises(LedgerError, match="at entry 1"):
        ledger.report("e0")


def test_no_flipped_bit_changes_a_report(sample):
    expected = sample.report("brain-image", steps=True)
    sound, chance, refused = Path("evidence.db").read_bytes(), random.Random(7), 0
    for at in chance.sample([at for at, byte in enumerate(sound) if byte], 150):
        flipped = bytes([sound[at] ^ 1 << chance.randrange(8)])
        Path("evidence.db").write_bytes(sound[:at] + flipped + sound[at + 1 :])
        try:
            assert sample.report("brain-image", steps=True) == expected
        except LedgerError:
            refused += 1
    assert refused > 75


def test_a_row_slipped_in_ahead_of_its_entry_is_found(ledger):
    ledger.log("e", study="a", **MEANS)
    sql(
        "evidence.db",
        "CREATE TEMP TABLE forged AS SELECT * FROM results",
        "UPDATE forged SET entry = 2, estimate = 9",
        "INSERT INTO results SELECT * FROM forged",
    )
    with pytest.raises(LedgerError, match="damaged"):
        ledger.report("e")


def test_a_process_does_not_verify_again_what_it_has_verified_or_written(two, monkeypatch):
    monkeypatch.setattr(chain, "breaks", pytest.fail)
    two.log("e", study="c", lr=2)
    assert two.report("e").samples == 3


def test_a_large_entry_is_verified_in_pieces(db, lab, monkeypatch):
    rows = [f"e,s{n},{n + 1},{'é' * (n == 5)}" for n in range(8)]
    Path("rows.csv").write_text("\n".join(["effect,study,lr,notes", *rows]), encoding="utf-8")
    lab.log("e", study="a", **MEANS)
    lab.import_("rows.csv")
    lab.log("e", study="b", lr=20)
    monkeypatch.setattr(chain, "_ROWS_PER_READ", 3)
    monkeypatch.setattr(chain, "_ENTRIES_PER_READ", 2)
    assert lab.check().problems == ()
    tamper(db, "results", "UPDATE results SET notes = 'x' WHERE id = 9")
    with pytest.raises(LedgerError, match="at entry 2"):
        lab.backup()
