"""Makes the fixture ledger of the current revision, with the figures it gave after each entry.

Run it from the top of the checkout, once for each new revision: python -m tests.store.ledgers.make
Never make a released revision's fixture again: it stands for the ledgers that people have.
"""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from evidence import Ledger
from evidence.store.migrate import REVISIONS
from tests.store.tools import LEDGERS, MEANS, TABLE, csv_of, figures, t_test


def steps(lab, other):
    """Every kind of entry, and rows in every table."""
    yield lab.log("priming", study="Exp 1", date="2019", lab="Müller", role="original", **MEANS)
    yield lab.log("priming", study="Exp 2", moderators={"dose": 2, "site": "東京"}, **t_test(0.4))
    yield lab.log("priming", study="Exp 2", outcome="speed", primary=True, **t_test(-1.1))
    yield lab.log("dose", study="Exp 3", preregistered=True, published=False, **TABLE)
    yield lab.log("habit", study="Survey", r=0.31, n=120, notes="two\nlines")
    yield lab.log("recall", study="Trial", events1=12, n1=40, events2=5, n2=40)
    yield lab.log("recall", study="Old paper", lr="1:4")
    yield lab.effect("priming", description="Primes speed naming", smallest_d=0.2)
    yield lab.import_(csv_of([("priming", "Site A", 2.2), ("priming", "Site B", 0.1)]))
    yield (mistake := lab.import_(csv_of([("priming", "Site C", 9), ("wrong", "Site C", 1)])))
    yield lab.undo(mistake.entry, reason="the wrong file")
    yield lab.amend(1, sd1=2.5, reason="misread")
    yield lab.amend("Exp 3", rename="Experiment 3", date="2021-05", reason="as published")
    yield lab.retract(5, reason="coding error")
    yield lab.retract("Site B", reason="withdrawn")
    yield lab.restore(5, reason="the coding was right")
    yield lab.register("priming", study="Exp 4", planned_n=200, notes="osf.io/abcde")
    yield lab.register("priming", study="Exp 5")
    yield lab.abandon("priming", study="Exp 5", reason="no funding")
    yield lab.amend("Exp 2", unselected=True, reason="every study of that year is here")
    yield lab.effect("recall", unselected=True, counts_as="risk-ratio")
    Path("coded.csv").write_text("effect,who,r,n\nsleep,Diary,0.2,80\n")
    yield lab.import_("coded.csv", map={"study": "who"})
    yield lab.import_(registered_elsewhere())
    lab.copy(other.location)
    other.log("priming", study="Their study", **t_test(1.7))
    other.amend(1, mean1=5.2, reason="from the raw data")
    yield lab.amend(1, mean1=5.1, reason="from the erratum")
    yield lab.merge(other.location, keep="ours")


def registered_elsewhere():
    """An export of a study that was run by a frozen plan, which was then changed."""
    theirs = Ledger(":memory:", author="third")
    theirs.register("mood", study="Exp 6", planned_n=8, model2="y ~ group", contrast="a - b")
    Path("scores.csv").write_text("group,y\na,5\na,7\na,6\na,9\nb,4\nb,6\nb,3\nb,5\n")
    theirs.log("mood", study="Exp 6", data="scores.csv")
    theirs.register("mood", study="Exp 6", planned_n=12, reason="more signed up")
    return theirs.export(output="theirs.json").file


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        lab, other = Ledger("lab.db", author="first"), Ledger("other.db", author="second")
        given = {lab.report().provenance.entry: figures(lab) for _ in steps(lab, other)}
        shutil.copy("lab.db", LEDGERS / f"{REVISIONS[-1]}.db")
    lines = [f'"{entry}": {json.dumps(figures)}' for entry, figures in given.items()]
    (LEDGERS / f"{REVISIONS[-1]}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
