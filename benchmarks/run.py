"""Times evidence beside its peers, and prints Markdown tables. See docs/performance.md."""

import argparse
import itertools
import platform
import secrets
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import sqlalchemy as sa
import workloads
from timing import EVIDENCE, Bench, Cost, call, process

from evidence import Ledger

PEERS = Path(__file__).parent / "peers"
VERSUS = ("Work", "evidence", "Peer", "Speed")
FRESH = itertools.count()


def _metafor(bench, effects, studies):
    return process(bench.rscript, PEERS / "metafor_report.R", bench.file(effects, studies))


def _steps(bench, effects, studies):
    return process(EVIDENCE, "report", "--steps", "--json", "--db", bench.ledger(effects, studies))


def pymare(bench):
    bench.table(*VERSUS)
    for effects in (1000, 10_000):
        theirs = process(sys.executable, PEERS / "pymare_report.py", bench.file(effects, 10))
        work = f"`report --steps --json`, {effects:,} × 10"
        bench.versus(work, _steps(bench, effects, 10), "PyMARE", theirs)


def metafor(bench):
    bench.table(*VERSUS)
    for effects, studies in ((1, 300), (1000, 10), (10_000, 10)):
        work = f"`report --steps --json`, {effects:,} × {studies}"
        bench.versus(
            work, _steps(bench, effects, studies), "metafor", _metafor(bench, effects, studies)
        )


def everyday(bench):
    bench.table(*VERSUS)
    pandas = process(sys.executable, "-c", "import pandas", repeats=11)
    bench.versus("`--help`", process(EVIDENCE, "--help", repeats=11), "`import pandas`", pandas)
    theirs = _metafor(bench, 1, 10)
    for effects in (10, 100_000):
        db, size = ("--db", bench.ledger(effects, 10)), f"{effects * 10:,} results"
        report = process(EVIDENCE, "report", "effect-3", *db, repeats=11)
        bench.versus(f"`report EFFECT`, {size}", report, "metafor", theirs)
        fields = (
            "--study",
            lambda: f"new {next(FRESH)}",
            "--stat",
            "t(38) = 2",
            "--design",
            "between",
        )
        log = process(EVIDENCE, "log", "effect-3", *fields, *db, repeats=11)
        bench.versus(f"`log`, {size}", log, "metafor", theirs)


def kernels(bench):
    import pingouin
    from pymare.estimators import VarianceBasedLikelihoodEstimator

    from evidence.stats.bayes import jzs_log_bf
    from evidence.stats.groups import Groups
    from evidence.stats.pooling import pool_running

    def batched(y, v, groups):
        """At step k, every effect that has k studies is fitted in one batch."""
        for k in range(2, groups.sizes.max() + 1):
            rows = groups.first[groups.sizes >= k] + np.arange(k)[:, None]
            VarianceBasedLikelihoodEstimator(method="REML").fit(y[rows], v[rows], np.ones((k, 1)))

    bench.table(*VERSUS)
    shapes = {"10": workloads.even(10_000, 10), "uneven": workloads.uneven(bench.rng, 10_000)}
    for name, counts in shapes.items():
        data = *workloads.estimates(bench.rng, counts), Groups(counts)
        ours, theirs = (call(lambda f=f, data=data: f(*data)) for f in (pool_running, batched))
        bench.versus(f"Cumulative REML, 10,000 × {name}", ours, "PyMARE", theirs)

    n = bench.rng.integers(5, 500, 100_000)
    t = bench.rng.normal(bench.rng.choice([0, 0.2, 0.8], len(n)) * np.sqrt(n / 2))
    ours = call(lambda: jzs_log_bf(t, 2.0 * n - 2, n / 2))
    pairs = list(zip(t.tolist(), n.tolist(), strict=True))
    with warnings.catch_warnings(action="ignore"):
        theirs = call(lambda: [pingouin.bayesfactor_ttest(t, n, n) for t, n in pairs])
    bench.versus("100,000 JZS Bayes factors", ours, "pingouin", theirs)


def multilevel(bench):
    from evidence.stats.groups import Groups
    from evidence.stats.multilevel import Multilevel

    path = bench.folder / "mccurdy2020.csv"
    peer = [bench.rscript, PEERS / "metafor_multilevel.R", path]
    printed = subprocess.run(peer, check=True, stdout=subprocess.PIPE).stdout
    seconds, *expected = map(float, printed.split())
    rows = pd.read_csv(path).sort_values(["article", "sample"])

    def fit():
        samples = Groups.of(rows.groupby(["article", "sample"]).ngroup())
        levels = [samples, Groups.of(rows.article.to_numpy()[samples.first])]
        y, v = rows.yi.to_numpy(), rows.vi.to_numpy()
        return Multilevel(y, v, np.ones((len(y), 1)), levels).fit()

    np.testing.assert_allclose(fit().variances[::-1], expected, rtol=1e-4)
    bench.table(*VERSUS)
    bench.versus("Three variances, mccurdy2020", call(fit), "sparse `rma.mv`", Cost(seconds))

    ledgers = [bench.folder / f"literature-{size}.db" for size in (10_000, 100_000)]
    for db, size in zip(ledgers, (10_000, 100_000), strict=True):
        Ledger(db).import_(workloads.literature(bench.rng, size), confirm=True)
    bench.table("Command", "10,000 results", "100,000", "Time", "Memory")
    for options in ("--cluster source", "--robust --cluster source --moderator task"):
        words = ["meta", "e", *options.split()]
        _growth(bench, f"meta {options}", words, ledgers)


def _growth(bench, name, words, ledgers):
    small, large = (process(EVIDENCE, *words, "--db", db, repeats=3) for db in ledgers)
    growth = large.seconds / small.seconds, large.megabytes / small.megabytes
    bench.row(f"`{name}`", small, large, *(f"{times:.1f}×" for times in growth))


def importing(bench):
    from evidence.store.schema import metadata

    def fresh():
        return bench.folder / f"fresh-{next(FRESH)}.db"

    def bare_insert():
        with sa.create_engine(f"sqlite:///{empties.pop()}").begin() as connection:
            for table, rows in written.items():
                connection.execute(table.insert(), rows)

    with sa.create_engine(f"sqlite:///{bench.ledger(10_000, 10)}").connect() as connection:
        # An entry goes in after its rows, and import does not write the columns that are empty.
        frames = {t: pd.read_sql(t.select(), connection) for t in metadata.sorted_tables[::-1]}
    written = {
        table: frame.dropna(axis="columns", how="all").to_dict("records")
        for table, frame in frames.items()
        if len(frame)
    }
    empties = [Ledger(fresh()).init().ledger for _ in range(3)]
    bench.table(*VERSUS)
    ours = process(EVIDENCE, "import", bench.file(10_000, 10), "--db", fresh, repeats=3)
    bench.versus("`import`, 100,000 rows", ours, "bare Core insert", call(bare_insert, repeats=3))


def raw_data(bench):
    from statsmodels.formula.api import ols

    size, path = 1_000_000, bench.folder / "raw.csv"
    age, cue = bench.rng.normal(40, 10, size), bench.rng.choice(["valid", "invalid"], size)
    score = bench.rng.normal(0.1 * age + 0.01 * (cue == "valid"))
    pd.DataFrame({"score": score, "age": age, "cue": cue}).round(3).to_csv(path, index=False)
    models = {"model1": "score ~ age", "model2": "score ~ age + cue"}

    def statsmodels():
        frame = pd.read_csv(path)
        return [ols(model, frame).fit().ssr for model in models.values()]

    bench.table(*VERSUS)
    ours = call(lambda: Ledger.calc(data=path, **models), repeats=3)
    bench.versus(
        "`calc --data`, a million rows", ours, "pandas and statsmodels", call(statsmodels, 3)
    )


def scaling(bench):
    def out(suffix):
        return lambda: bench.folder / f"out-{next(FRESH)}.{suffix}"

    of_lab = {
        "report": ["report"],
        "report --steps --json": ["report", "--steps", "--json"],
        "report --as-of": ["report", "--as-of", "1"],
        "report --output lab.html": ["report", "--output", out("html")],
        "replicate": ["replicate"],
        "list": ["list"],
        "history": ["history"],
        "check": ["check"],
        "export": ["export", "--output", out("csv")],
    }
    of_effect = {
        "report EFFECT": ["report", "effect-0"],
        "report EFFECT --output e.html": ["report", "effect-0", "--output", out("html")],
        "meta": ["meta", "effect-0", "--moderator", "date"],
        "replicate EFFECT": ["replicate", "effect-0"],
        "plan": ["plan", "effect-0"],
    }
    for commands, titles, shapes in (
        (of_lab, ("1,000 uneven effects", "10,000"), ((1000, "uneven"), (10_000, "uneven"))),
        (of_effect, ("500 studies", "5,000"), ((1, 500), (1, 5000))),
    ):
        bench.table("Command", *titles, "Time", "Memory")
        ledgers = [bench.ledger(*shape) for shape in shapes]
        for name, words in commands.items():
            _growth(bench, name, words, ledgers)


def documents(bench):
    """At 300 studies a forest names every row, over many pages, which is the slowest case."""

    def out(suffix):
        return lambda: bench.folder / f"out-{next(FRESH)}.{suffix}"

    bench.table("Command", "30 studies", "300", "Time", "Memory")
    ledgers = [bench.ledger(1, studies) for studies in (30, 300)]
    for command, more, formats in (
        ("report", [], ("docx", "html", "tex")),
        ("meta", ["--moderator", "date"], ("docx", "html", "tex", "R")),
        ("replicate", [], ("docx",)),
    ):
        for format in formats:
            words = [command, "effect-0", *more, "--output", out(format)]
            _growth(bench, f"{command} EFFECT --output e.{format}", words, ledgers)


def api_and_pages(bench):
    from evidence.web.app import create_app
    from evidence.web.settings import Settings

    ledgers = [Ledger(bench.ledger(effects, 10)) for effects in (10, 10_000)]
    clients = {each: create_app(Settings(db=each.location)).test_client() for each in ledgers}

    def page(address):
        def get(ledger):
            response = clients[ledger].get(address)
            if response.status_code != 200:
                raise RuntimeError(f"{address} gave {response.status}")

        return get

    work = {
        "`Ledger.log`": lambda ledger: ledger.log(
            "effect-4", study=f"new {next(FRESH)}", r=0.2, n=50
        ),
        "`Ledger.report(effect)`": lambda ledger: ledger.report("effect-3"),
        "`Ledger.report()`": lambda ledger: ledger.report(),
        "`Ledger.replicate(effect)`": lambda ledger: ledger.replicate("effect-3"),
        "`Ledger.meta`": lambda ledger: ledger.meta("effect-3"),
        "`Ledger.plan`": lambda ledger: ledger.plan("effect-3"),
        "The overview page": page("/"),
        "An effect's page": page("/effect?name=effect-3"),
    }
    bench.table("In one process", "100 results", "100,000 results")
    for name, function in work.items():
        bench.row(name, *(call(lambda f=function, each=each: f(each)) for each in ledgers))


SECTIONS = {
    section.__name__: section
    for section in (
        pymare,
        everyday,
        kernels,
        multilevel,
        importing,
        raw_data,
        scaling,
        documents,
        api_and_pages,
        metafor,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--rscript", default="Rscript", help="an R that has metafor and metadat")
    options = parser.parse_args()
    print(f"Seed {options.seed}; Python {platform.python_version()} on {platform.machine()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder, options.seed, options.rscript)
        for name in options.only:
            SECTIONS[name](bench)


if __name__ == "__main__":
    main()
