"""The everyday and the largest jobs, beside their peers or an earlier release."""

import sys
from functools import cache, partial

import workloads
from timing import EVIDENCE, PEERS, Cost, call, printed, process, versus

from evidence import Ledger

_RESULT = ("--study", "new", "--stat", "t(38) = 2", "--design", "between")


def _steps(bench, effects, studies, *, unselected=True):
    ledger = bench.ledger(effects, studies, unselected=unselected)
    return process(EVIDENCE, "report", "--steps", "--json", "--db", ledger)


def _metafor(bench, effects, studies):
    file = bench.lab(effects, studies, unselected=True)
    return process(bench.rscript, PEERS / "metafor_report.R", file)


def _pymare(bench, effects):
    file = bench.lab(effects, 10, unselected=True)
    return process(sys.executable, PEERS / "pymare_report.py", file)


def labs(bench):
    yield versus(
        "`report --steps --json`, 1,000 × 10, adjusted",
        lambda: _steps(bench, 1000, 10, unselected=False),
        "metafor's `selmodel`",
        lambda: process(bench.rscript, PEERS / "metafor_selection.R", bench.lab(1000, 10)),
    )
    ours = cache(lambda effects: _steps(bench, effects, 10))
    for effects, peer, theirs in (
        (1000, "metafor", partial(_metafor, bench, 1000, 10)),
        (1000, "PyMARE", partial(_pymare, bench, 1000)),
        (10_000, "PyMARE", partial(_pymare, bench, 10_000)),
    ):
        name = f"`report --steps --json`, {effects:,} × 10, unselected, beside {peer}"
        yield versus(name, partial(ours, effects), peer, theirs)


def long_effect(bench):
    def file():
        # An effect of this size has results on both sides of p = .05, as a selection model needs.
        counts = workloads.even(1, 100 if bench.small else 300)
        return bench.csv("long", lambda rng: workloads.lab(rng, counts, means=[0.3]))

    yield versus(
        "`Ledger.report(effect)`, 1 × 300, adjusted at every step, in process",
        lambda: call(Ledger(bench.imported(file())[0]).report, "effect-0", repeats=11),
        "one `selmodel` fit",
        lambda: Cost(*printed(bench.rscript, PEERS / "metafor_selmodel.R", file())),
    )


def everyday(bench):
    """A ledger of up to 2,000 results is verified whole by every command."""

    def report(effects):
        return process(EVIDENCE, "report", "effect-3", "--db", bench.ledger(effects, 10), repeats=9)

    def log(effects):
        copy, at = bench.copies(bench.ledger(effects, 10))(), iter(range(9))
        cost = process(
            EVIDENCE, "log", lambda: f"effect-{next(at)}", *_RESULT, "--db", copy, repeats=9
        )
        copy.unlink()
        return cost

    theirs = cache(partial(_metafor, bench, 1, 10))
    for effects in (10, 195, 100_000):
        for name, ours in (("report EFFECT", report), ("log", log)):
            name = f"`{name}`, {effects * 10:,} results, adjusted"
            yield versus(name, partial(ours, effects), "metafor", theirs)
    yield versus(
        "`--help`",
        partial(process, EVIDENCE, "--help", repeats=9),
        "`import pandas`",
        partial(process, sys.executable, "-c", "import pandas"),
    )


def bulk(bench):
    def import_(command, earlier):
        return bench.imported(bench.lab(100_000, 10), earlier=earlier)[1]

    def merge(command, earlier):
        other, ours = bench.ledger(10_000, 2, earlier=earlier), bench.fresh("db")()
        process(*command, "log", "ours", *_RESULT, "--db", ours, repeats=1)
        return process(*command, "merge", other, "--db", bench.copies(ours), repeats=3)

    def latex(command, earlier):
        files = "--output", bench.fresh("tex"), "--db", bench.ledger(1, 300, earlier=earlier)
        return process(*command, "report", "effect-0", *files, repeats=3)

    for name, work in (
        ("`import`, 1,000,000 rows", import_),
        ("`merge`, 10,000 × 2", merge),
        ("`report EFFECT --output e.tex`, 1 × 300, adjusted", latex),
    ):
        before = partial(work, bench.earlier, True) if bench.earlier else lambda: None
        yield versus(name, partial(work, [EVIDENCE], False), "earlier release", before)


def slow_peers(bench):
    for effects, studies in ((1, 300), (10_000, 10)):
        yield versus(
            f"`report --steps --json`, {effects:,} × {studies}, unselected, beside metafor",
            partial(_steps, bench, effects, studies),
            "metafor",
            partial(_metafor, bench, effects, studies),
        )
