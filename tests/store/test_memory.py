"""A ledger with no file."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from evidence import Ledger
from evidence.errors import LedgerError
from tests.paths import SAMPLE


def filled(db):
    ledger = Ledger(db)
    ledger.import_(pd.read_csv(SAMPLE / "brain-image.csv"))
    return ledger


def test_a_frame_is_analysed_with_no_file_and_can_be_saved_later(tmp_path):
    ledger = filled(":memory:")
    ledger.retract(1, reason="A test")
    meta = ledger.meta("brain-image", as_of=1)
    assert not list(tmp_path.iterdir())
    assert meta.pooled == filled("file.db").meta("brain-image").pooled
    ledger.backup("saved.db")
    assert Ledger("saved.db").report("brain-image") == ledger.report("brain-image")
    assert not Ledger("saved.db").check().problems


def test_each_is_a_ledger_of_its_own():
    kept = filled(":memory:")
    with pytest.raises(LedgerError, match="no ledger"):
        Ledger(":memory:").report()
    assert kept.report().effects


def test_threads_take_turns():
    ledger = Ledger(":memory:")

    def log(at):
        ledger.log("e", study=f"S{at}", lr=2)
        ledger.report("e")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(log, range(12)))
    assert ledger.report("e").samples == 12


def test_nothing_is_said_to_be_saved_where_it_would_be_lost(run, monkeypatch):
    assert "would be lost" in run.error("log e --study S --lr 2 --db :memory:")
    with pytest.raises(LedgerError, match="give its path"):
        filled(":memory:").backup(":memory:")
    monkeypatch.setenv("EVIDENCE_DB", ":memory:")
    with pytest.raises(LedgerError, match="give its path"):
        Ledger()
