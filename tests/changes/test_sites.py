"""Logging a study site by site."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evidence import InputError, Ledger
from tests.multi_lab import ANALYSIS, SITES, analysable, simulated

OPTIONS = [word for name, value in ANALYSIS.items() for word in (f"--{name}", value)]


@pytest.fixture
def data():
    return simulated()


@pytest.fixture
def files(data):
    Path("labs").mkdir()
    for site, rows in data.groupby("lab"):
        rows.drop(columns="lab").to_csv(f"labs/{site}.csv", index=False)
    return [f"labs/{site}.csv" for site in SITES]


def log(ledger, data, **options):
    return ledger.log("smile", **{"study": "RRR", "data": data, **ANALYSIS, **options})


def fates(logged):
    return {each.site: each.status for each in logged.sites}


def refusal(ledger, data, **options):
    """The message of a log that leaves the ledger as it was."""

    def state():
        return Path(ledger.location).exists() and ledger.provenance().entry

    before = state()
    with pytest.raises(InputError) as raised:
        log(ledger, data, **options)
    assert state() == before
    return str(raised.value)


def corrected(data, site="Oslo"):
    data = data.copy()
    data.loc[analysable(data[data["lab"] == site]).index[0], "rating"] += 1
    return data


def test_each_site_is_a_sample_with_its_own_t_test_and_counts(ledger, data):
    logged = log(ledger, data, by="lab")
    assert (logged.entry, logged.after.samples) == (1, 4)
    for site, (name, rows) in zip(logged.sites, data.groupby("lab"), strict=True):
        kept = analysable(rows)
        test = stats.ttest_ind(*(kept["rating"][kept["pose"] == x] for x in ("smile", "pout")))
        held = ledger.show(site.id)
        assert (held.study, held.sample) == (f"RRR: {name}",) * 2
        assert held.t == pytest.approx(test.statistic)
        passed = rows[rows["check"] == "pass"]
        assert {"missing values": 0, **site.attrition.lost} == {
            "failing check!=fail": len(rows) - len(passed),
            "failing age>=18": (passed["age"] < 18).sum(),
            "missing values": passed["rating"][passed["age"] >= 18].isna().sum(),
        }
        assert (site.attrition.participants, site.attrition.analysed) == (len(rows), len(kept))
    assert logged.to_frame()["analysed"].sum() == len(analysable(data))
    assert not ledger.check().problems


def test_a_sites_numbers_are_those_of_logging_it_alone(ledger, data, files):
    for site, file in zip(log(ledger, data, by="lab").sites, files, strict=True):
        where = "age >= 18" if site.site == "Cork" else ANALYSIS["where"]
        alone = Ledger(":memory:").log("e", "s", data=file, **ANALYSIS | {"where": where})
        held = ledger.show(site.id)
        for name in ("input", "log_lr", "log_bf", "g", "variance", "conditions"):
            assert getattr(held, name) == getattr(alone, name)


def test_every_way_of_giving_the_sites_gives_the_same(run, ledger, data, files):
    data.to_csv("all.csv", index=False)
    assert "Nothing was saved" in run("calc --data all.csv --by LAB", *OPTIONS)
    assert not Path("evidence.db").exists()
    assert "4 added" in run("log smile --study RRR --data all.csv --by lab", *OPTIONS)
    for words in (["labs"], files, [files[0], *(w for f in files[1:] for w in ("--data", f))]):
        again = run.json("log smile --study RRR --data", *words, *OPTIONS)
        assert [each["status"] for each in again["sites"]] == ["unchanged"] * 4
    named = dict(list(data.sample(frac=1, random_state=1).groupby("lab")))
    assert set(fates(log(ledger, named)).values()) == {"unchanged"}
    assert set(fates(log(ledger, [*named.values()], by="lab")).values()) == {"unchanged"}
    assert ledger.provenance().entry == 1


def test_participants_and_not_trials_are_counted(run):
    rng = np.random.default_rng(2)
    trials = pd.DataFrame(
        [(p, cue, rng.normal(500, 40)) for p in range(1, 11) for cue in ("a", "a", "b", "b")],
        columns=["id", "cue", "rt"],
    )
    trials.loc[[0, 1, 2, 3, 4], "rt"] = 3000  # all of 1's trials, and one of 2's
    trials.loc[[8, 9, 10, 11], "rt"] = np.nan  # all of 3's
    trials.loc[[12, 13], "rt"] = 2500  # one cell of 4's
    trials.to_csv("rt.csv", index=False)
    run("log cue --study A --data rt.csv --subject id --model2 rt~cue --where", "rt < 2000")
    assert (
        "10 in the data; 1 lost to failing rt<2000; 1 lost to missing values; 1 lost to empty "
        "cells; 7 analysed"
    ) in " ".join(run("show 1").split())


def test_a_site_that_cannot_be_analysed_waits_for_a_decision(run, ledger, data):
    broken = data.assign(pose=data["pose"].mask(data["lab"] == "Oslo", "smile"))
    assert '"Oslo"' in refusal(ledger, broken, by="lab")
    assert "`reason`" in refusal(ledger, broken, by="lab", skip_site="Oslo")
    assert '"Oslo"' in refusal(ledger, broken, by="lab", skip_site="Olso", reason="x")
    logged = log(ledger, broken, by="lab", skip_site="oslo", reason="one condition was run")
    assert (fates(logged)["Oslo"], logged.after.samples) == ("skipped", 3)
    assert '"RRR: Oslo" was left out. Reason: one condition was run.' in run("report smile")

    assert fates(log(ledger, data, by="lab"))["Oslo"] == "skipped"
    assert fates(log(ledger, data[data["lab"] == "Oslo"], by="lab")) == {"Oslo": "added"}
    report = ledger.report("smile")
    assert not report.exclusions.dropped
    assert not any(step.unselected for step in report.steps)
    assert "retract" in refusal(ledger, data, by="lab", skip_site="Oslo", reason="x")


def test_text_among_one_sites_scores_spoils_that_site_alone(ledger, data):
    data = data.astype({"rating": object})
    data.loc[len(data) - 1, "rating"] = "four"
    data.to_csv("all.csv", index=False)
    message = refusal(ledger, "all.csv", by="lab")
    assert "1 of 4 sites" in message
    assert f"row {len(data) + 1}" in message
    assert log(ledger, "all.csv", by="lab", skip_site="Oslo", reason="x").after.samples == 3
    assert b"four" not in Path("evidence.db").read_bytes()


def test_a_corrected_file_amends_that_site_alone_and_can_be_undone(run, ledger, data):
    first = log(ledger, data, by="lab")
    before = ledger.show(4)
    assert '"Oslo" (result 4)' in refusal(ledger, corrected(data), by="lab")
    again = log(ledger, corrected(data), by="lab", reason="a typing slip")
    assert fates(again) == dict.fromkeys(SITES, "unchanged") | {"Oslo": "amended"}
    [entry] = ledger.history(entry=2).entries
    assert {change.id for change in entry.changes} == {4}
    assert "estimate" in {change.field for change in entry.changes}
    assert ledger.show(4).conditions != before.conditions

    ledger.undo(2, reason="it was right")
    assert (ledger.show(4).input, ledger.show(4).conditions) == (before.input, before.conditions)
    ledger.undo(first.entry, reason="the wrong file")
    assert not ledger.list().results
    assert not ledger.check().problems


def test_a_change_in_the_counts_alone_is_an_amendment(run, ledger, data):
    had = log(ledger, data, by="lab").sites[0].attrition.participants
    more = pd.concat([data, data[:1].assign(id=500, age=17, check="pass")])
    assert fates(log(ledger, more, by="lab", reason="one more"))["Bergen"] == "amended"
    assert f"enrolled from {had} to {had + 1}" in " ".join(run("history --entry 2").split())
    assert len(ledger.show(1).conditions) == 2
    ledger.undo(2, reason="no")
    assert ledger.report("smile").exclusions.studies[0].participants == had


def test_undo_takes_back_the_decision_to_skip(ledger, data):
    log(ledger, data, by="lab", skip_site="Oslo", reason="late")
    ledger.undo(1, reason="too soon")
    assert not ledger.drawer().studies
    assert log(ledger, data, by="lab").after.samples == 4


def test_a_file_sent_again_under_another_name_is_not_a_new_site(ledger, data, files):
    log(ledger, files)
    rows = corrected(data, "Cork").query("lab == 'Cork'").drop(columns="lab")
    rows.to_csv("cork_v2.csv", index=False)
    assert '`site` "Cork"' in refusal(ledger, ["cork_v2.csv"], reason="x")
    assert "`site`" in refusal(ledger, files[0])
    assert '`study` "RRR"' in refusal(ledger, "cork_v2.csv", site="Cork", study=None)
    assert "result 1" in refusal(ledger, files[0], site="Paris")
    assert fates(log(ledger, "cork_v2.csv", site="Cork", reason="x")) == {"Cork": "amended"}


def test_a_site_does_not_join_another_projects_study_unasked(ledger, data):
    ledger.log("other", study="Oslo", r=0.2, n=50)
    ledger.log("other", study="Exp 1", sample="Cork", r=0.3, n=50)
    assert '"Cork" and "Oslo"' in refusal(ledger, data, by="lab", study=None)
    assert log(ledger, data, by="lab").after.samples == 4
    assert log(ledger, simulated(6), by="lab", study="Second").after.samples == 8


def test_numbered_sites_are_not_taken_for_results(ledger, data):
    numbered = data.assign(lab=pd.factorize(data["lab"])[0] + 1)
    assert log(ledger, numbered, by="lab", study=None).sites[0].study == "Site 1"


def test_a_site_that_appears_twice_is_named(ledger, data, files):
    oslo = data[data["lab"] == "Oslo"]
    assert '"Oslo" appears twice' in refusal(ledger, [data, oslo], by="lab")
    assert '"Oslo" appears twice' in refusal(ledger, [*files, files[-1]])
    assert '"Oslo": It appears twice' in refusal(ledger, pd.concat([data, oslo]), by="lab")
    assert '"Oslo" and "Paris"' in refusal(
        ledger, pd.concat([data, oslo.assign(lab="Paris")]), by="lab"
    )
    data.loc[oslo.index[:20], "lab"] = "oslo."
    assert '"oslo." and "Oslo"' in refusal(ledger, data, by="lab")
    assert log(ledger, data, by="lab", same="lab = Oslo, oslo.").after.samples == 4


def test_a_file_with_other_columns_is_named(ledger, files):
    pd.read_csv(files[0]).rename(columns={"id": "nr"}).to_csv(files[0], index=False)
    message = refusal(ledger, files)
    assert 'Bergen.csv" has other columns' in message
    assert 'it lacks "id"; it has "nr"' in message


@pytest.mark.parametrize("codes", [("pass", "failed"), ("yes", "no"), (1, 0)])
def test_a_site_that_codes_an_exclusion_otherwise_is_named(ledger, data, codes):
    sites = dict(list(data.groupby("lab")))
    sites["Oslo"] = sites["Oslo"].assign(check=np.where(sites["Oslo"]["check"] == "pass", *codes))
    assert '"Oslo": `where` names "fail"' in refusal(ledger, sites)


def test_a_registered_rule_that_no_site_can_meet_is_queried(ledger, data):
    ledger.register("smile", study="RRR", sites=4, **ANALYSIS | {"where": "check != bad"})
    assert '`where` names "bad"' in refusal(ledger, data, by="lab", where=None)
    assert log(ledger, data, by="lab", where=None, as_is="check = pass, fail").after.samples == 4


def test_a_site_where_nobody_failed_can_be_sent_again_alone(ledger, data):
    log(ledger, data, by="lab")
    cork = corrected(data, "Cork").query("lab == 'Cork'")
    assert fates(log(ledger, cork, by="lab", reason="x")) == {"Cork": "amended"}
    assert '"fial"' in refusal(ledger, cork.assign(check="fial"), by="lab", reason="x")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"by": "labs"}, 'Did you mean "lab"'),
        ({"by": "lab", "where": "check != fial"}, '"fial"'),
        ({"by": "rating"}, "Every row needs its site"),
        ({"by": "lab", "sample": "all"}, "`sample`"),
        ({"by": "lab", "direction": "positive"}, "`contrast`"),
        ({"by": "lab", "site": "Oslo"}, "`site`"),
        ({"skip_site": "Oslo"}, "no name"),
    ],
)
def test_bad_input_is_named(ledger, data, options, expected):
    assert expected in refusal(ledger, data, **options)


def test_no_participants_value_is_stored(ledger, data):
    data["id"] = [f"person-{at}" for at in range(len(data))]
    data.loc[analysable(data).index[0], "rating"] = 4.123456789
    log(ledger, data, by="lab")
    stored = Path("evidence.db").read_bytes()
    assert b"person-" not in stored
    assert b"4.123456789" not in stored


def test_sites_come_whole_through_a_merge(ledger, data):
    log(ledger, data, by="lab", skip_site="Oslo", reason="late")
    other = Ledger("other.db")
    other.init()
    other.merge("evidence.db")
    assert other.report("smile").exclusions == ledger.report("smile").exclusions


@pytest.mark.parametrize("codes", [("yes", "no"), (None, "x"), ("ok", "excluded")])
def test_a_site_sent_alone_that_codes_an_exclusion_otherwise_is_queried(ledger, data, codes):
    ledger.register("smile", study="RRR", sites=4, **ANALYSIS)
    oslo = data.query("lab == 'Oslo'")
    oslo = oslo.assign(check=np.where(oslo["check"] == "pass", *codes))
    assert f'"{codes[1]}"' in refusal(ledger, oslo, site="Oslo")
    meant = "check = " + ", ".join(filter(None, codes))
    [site] = log(ledger, oslo, site="Oslo", as_is=meant).sites
    assert site.attrition.lost["failing check!=fail"] == 0
