"""The manuscript of a registered project."""

from pathlib import Path

from tests.multi_lab import ANALYSIS, ORIGINAL, analysable, simulated


def test_it_gives_the_rule_and_who_was_lost_and_lists_what_is_left_out_once(run, ledger):
    data = simulated()
    ledger.register("smile", study="RRR", by="lab", role="replication", max_n=100, **ANALYSIS)
    ledger.log("smile", study="First", role="original", **ORIGINAL)
    ledger.log("smile", study="RRR", data=data, skip_site="Oslo", reason="no consent")
    ledger.log("smile", study="RRR", data=data, where="age >= 20", reason="asked for")
    run("report smile --output smile.md")
    text = " ".join(Path("smile.md").read_text().split())
    ran = data.query("lab != 'Oslo'")
    assert (
        f"Of the {len(ran)} participants in the 3 samples with raw data, {len(analysable(ran))} "
        f"were analysed, after excluding {(ran['check'] == 'fail').sum()} for failing check"
    ) in text
    assert "RRR: Oslo was left out. Reason: no consent." in text
    assert "The rule for RRR was to stop at 100 participants." in text
    assert "was met after 3 samples, by the number of participants alone." in text
    assert text.count("As deviations from a registered analysis") == 1


def test_every_command_that_counts_a_deviating_result_says_so(run, ledger):
    data = simulated()
    ledger.register("smile", study="RRR", by="lab", role="replication", **ANALYSIS)
    ledger.log("smile", study="First", role="original", **ORIGINAL)
    ledger.log("smile", study="RRR", data=data)
    ledger.amend(2, data=data.query("lab == 'Bergen'"), where="age >= 20", reason="a local rule")
    for command in ("report", "meta", "replicate"):
        printed = " ".join(run(f"{command} smile").split())
        assert printed.count("1 result from an analysis that was not the registered one") == 1
    run("replicate smile --output smile.md")
    assert "a local rule" in Path("smile.md").read_text().partition("For a manuscript")[2]
