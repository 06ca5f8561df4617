"""Whatever is done to a ledger, `as_of` gives the report that was given at the time."""

import os
import shutil
from contextlib import suppress
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from evidence import InputError, Ledger, NotFoundError
from tests.store.tools import assert_same_figures, csv_of, figures, t_test

SIDES = st.sampled_from([0, 0, 1])
EFFECTS = st.sampled_from(["e", "f"])
STUDIES = st.sampled_from(["A", "B", "C", "D"])
T = st.integers(-2, 6).map(lambda half: half / 2)
PICK = st.integers(0, 11)
CHANGES = st.one_of(
    T.map(t_test),
    st.fixed_dictionaries({"effect": EFFECTS}),
    st.fixed_dictionaries({"study": STUDIES}),
    st.fixed_dictionaries({"sample": st.sampled_from(["", "A", "panel"])}),
    st.fixed_dictionaries({"primary": st.sampled_from(["", "yes", "no"])}),
    st.fixed_dictionaries({"date": st.sampled_from(["", "2019", "2021"])}),
)


class TwoLedgers(RuleBasedStateMachine):
    numbers = count()

    def __init__(self):
        super().__init__()
        os.mkdir(folder := f"run-{next(self.numbers)}")  # noqa: PTH102
        self.ledgers = [Ledger(shutil.copy("start.db", f"{folder}/{side}.db")) for side in "ab"]
        self.given = [{}, {}]

    def attempt(self, side, method, *what, **fields):
        """A refusal must leave the ledger as it was, which the reports will show."""
        with suppress(InputError, NotFoundError):
            getattr(self.ledgers[side], method)(*what, **fields)
        report = self.ledgers[side].report(steps=True)
        assert self.given[side].setdefault(report.provenance.entry, report) == report

    def result(self, side, pick):
        results = self.ledgers[side].list().results
        return results[pick % len(results)].id if results else 1

    @rule(side=SIDES, effect=EFFECTS, study=STUDIES, t=T, outcome=st.sampled_from([None, "x"]))
    def log(self, side, effect, study, t, outcome):
        self.attempt(side, "log", effect, study=study, outcome=outcome, **t_test(t))

    @rule(side=SIDES, rows=st.lists(st.tuples(EFFECTS, STUDIES, T), min_size=1, max_size=3))
    def import_(self, side, rows):
        self.attempt(side, "import_", csv_of(rows, f"{next(self.numbers)}.csv"), update=True)

    @rule(side=SIDES, pick=PICK, fields=CHANGES)
    def amend(self, side, pick, fields):
        self.attempt(side, "amend", self.result(side, pick), reason="r", **fields)

    @rule(side=SIDES, study=STUDIES, name=STUDIES)
    def rename(self, side, study, name):
        self.attempt(side, "amend", study, rename=name, reason="r")

    @rule(side=SIDES, action=st.sampled_from(["retract", "restore"]), what=PICK | STUDIES)
    def retract_or_restore(self, side, action, what):
        what = what if isinstance(what, str) else self.result(side, what)
        self.attempt(side, action, what, reason="r")

    @rule(
        side=SIDES, action=st.sampled_from(["register", "abandon"]), effect=EFFECTS, study=STUDIES
    )
    def register_or_abandon(self, side, action, effect, study):
        self.attempt(side, action, effect, study=study, reason="r")

    @rule(side=SIDES, pick=PICK, changed=st.sampled_from([None, "keep", "undo"]))
    def undo(self, side, pick, changed):
        imports = [e.entry for e in self.ledgers[side].history().entries if e.action == "import"]
        self.attempt(side, "undo", imports[pick % len(imports)], changed=changed, reason="r")

    @rule(side=SIDES, keep=st.sampled_from([None, "ours", "theirs"]))
    def merge(self, side, keep):
        self.attempt(side, "merge", self.ledgers[1 - side].location, keep=keep)

    def teardown(self):
        for ledger, given in zip(self.ledgers, self.given, strict=True):
            checked = ledger.check()
            assert checked.ok, checked.problems
            for entry in range(checked.entries + 1):
                report = ledger.report(steps=True, as_of=entry)
                assert report == given.get(entry, report)
        ours, theirs = self.ledgers
        try:
            ours.merge(theirs.location, keep="ours")
        except InputError:
            return
        # Once one side has settled everything, the other takes it with no conflict.
        assert theirs.merge(ours.location).conflicts == ()
        assert_same_figures(figures(theirs), figures(ours))


def test_every_as_of_gives_the_report_that_was_given_at_the_time():
    Ledger("start.db").import_(csv_of([("e", "A", 1), ("e", "B", 2)]))
    quick = settings(max_examples=8, stateful_step_count=20)
    run_state_machine_as_test(TwoLedgers, settings=quick)
