"""The sample ledger, and the main job on real files."""

import shutil
from pathlib import Path

import pytest

from evidence import Ledger
from tests.paths import SAMPLE, real


def flattened(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in flattened(item, f"{path}/{key}").items()}
    return {path: value}


def contents(ledger):
    results = [ledger.show(listed.id).to_dict() for listed in ledger.list().results]
    effects = [ledger.effect(report.effect).to_dict() for report in ledger.report().effects]
    return flattened([results, effects])


def test_the_ready_ledger_is_current():
    Ledger.demo("fresh.db")
    shutil.copy(SAMPLE / "sample.db", "ready.db")
    assert contents(Ledger("ready.db")) == pytest.approx(contents(Ledger("fresh.db")), abs=1e-9)
    assert Path("ready.db").read_bytes() == (SAMPLE / "sample.db").read_bytes()
    assert Ledger("ready.db").check().to_dict()["problems"] == []


def test_the_demo_never_touches_a_user_s_ledger(run, monkeypatch):
    run("log mine --study s --lr 2")
    monkeypatch.setenv("EVIDENCE_DB", "evidence.db")
    before = Path("evidence.db").read_bytes()
    assert "Built the sample ledger evidence-demo.db" in run("demo")
    built = Path("evidence-demo.db").read_bytes()
    assert "favours no effect" in run("demo")
    assert "leaves it alone" in run.error("demo --db evidence.db")
    assert (Path("evidence.db").read_bytes(), Path("evidence-demo.db").read_bytes()) == (
        before,
        built,
    )


def test_facial_feedback_reads_no_effect(run):
    run("import", real("facial-feedback.csv"))
    report = run.json("report facial-feedback")
    assert (report["reading"], report["samples"], report["participants"]) == ("no effect", 17, 1894)


def test_the_sample_shows_an_effect_no_effect_and_an_unconfirmed_one(sample):
    reports = {report.effect: report for report in sample.report().effects}
    shown = [reports[name] for name in ("power-pose", "brain-image", "precognition")]
    assert [report.reading for report in shown] == ["effect", "no effect", "unconfirmed"]
    # From a plain grid.
    adjusted = [report.adjusted.log_bf for report in shown[::2]]
    assert adjusted == pytest.approx([3.008, -0.469], abs=0.02)
