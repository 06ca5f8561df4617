"""A long file is read, worked out and written in pieces, which must not show."""

import pytest

from evidence import Ledger
from evidence.files import tables
from evidence.files.sources import Upload
from evidence.forms import derive
from evidence.records.transfers import ImportRefusedError
from evidence.store import bulk, chain


def long_file(fault=None):
    lines = ["effect,study,date,n1,mean1,sd1,n2,mean2,sd2,n,r"]
    for at in range(90):
        means = f"{20 + at},{at / 7},{-1 if at == fault else 2},{16777217 if at == 80 else 9},4,2,,"
        numbers = f",,,,,,{at},0.{at}" if at % 9 == 8 and at > 30 else means
        lines.append(f"e{at % 4},Lab {at},{2000 + at % 3},{numbers}")
    return Upload("long.csv", "\n".join(lines).encode())


@pytest.fixture
def whole(tmp_path):
    (ledger := Ledger(tmp_path / "whole.db")).import_(long_file())
    return ledger.export().columns


@pytest.fixture
def in_pieces(whole, monkeypatch):
    monkeypatch.setattr(tables, "_ROWS_AT_A_TIME", 11)
    monkeypatch.setattr(derive, "_ROWS_AT_A_TIME", 13)
    monkeypatch.setattr(bulk, "_ROWS_PER_INSERT", 7)
    monkeypatch.setattr(chain, "_ROWS_PER_READ", 17)


def test_pieces_give_the_same_ledger(ledger, whole, in_pieces, monkeypatch):
    report = ledger.import_(long_file())
    assert [row.row for row in report.results] == list(range(2, 92))
    assert '"log_lr"' in report.to_json()
    for name, column in ledger.export().columns.items():
        assert column == pytest.approx(whole[name], abs=1e-10), name
    assert ledger.import_(long_file()).unchanged == 90
    monkeypatch.setattr(chain, "_ROWS_PER_READ", 5_000)
    assert ledger.check().problems == ()


def test_a_fault_in_a_later_piece_keeps_its_row(ledger, in_pieces):
    with pytest.raises(ImportRefusedError, match="Row 77, "):
        ledger.import_(long_file(fault=75))
    assert ledger.import_(long_file(fault=75), skip_invalid=True).added == 89
