"""Single calculations beside a peer's, in one process."""

import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
import workloads
from timing import PEERS, Cost, call, printed, versus

from evidence import Ledger
from evidence.stats.bayes import jzs_log_bf
from evidence.stats.groups import Groups
from evidence.stats.multilevel import Multilevel
from evidence.stats.pooling import pool_running


def kernels(bench):
    yield _reml(bench, "10", lambda rng, effects: workloads.even(effects, 10))
    yield _reml(bench, "uneven", workloads.uneven)
    yield _multilevel(bench)
    yield _bayes_factors(bench)
    yield _raw_data(bench)


def _reml(bench, shape, counts_of):
    def timed(fit):
        rng = bench.rng(shape)
        counts = counts_of(rng, bench.size(10_000))
        return call(fit, *workloads.estimates(rng, counts), Groups(counts))

    def batched(estimator, y, v, groups):
        """At step k, every effect that has k studies is fitted in one batch."""
        for k in range(2, groups.sizes.max() + 1):
            rows = groups.first[groups.sizes >= k] + np.arange(k)[:, None]
            estimator(method="REML").fit(y[rows], v[rows], np.ones((k, 1)))

    def theirs():
        from pymare.estimators import VarianceBasedLikelihoodEstimator

        return timed(partial(batched, VarianceBasedLikelihoodEstimator))

    name = f"Cumulative REML, 10,000 × {shape}"
    return versus(name, partial(timed, pool_running), "PyMARE", theirs)


def _multilevel(bench):
    path = bench.folder / "mccurdy2020.csv"
    peer = cache(partial(printed, bench.rscript, PEERS / "metafor_multilevel.R", path))

    def fit(rows):
        samples = Groups.of(rows.groupby(["article", "sample"]).ngroup())
        levels = [samples, Groups.of(rows.article.to_numpy()[samples.first])]
        y, v = rows.yi.to_numpy(), rows.vi.to_numpy()
        return Multilevel(y, v, np.ones((len(y), 1)), levels).fit()

    def ours():
        _, *expected = peer()
        rows = pd.read_csv(path).sort_values(["article", "sample"])
        np.testing.assert_allclose(fit(rows).variances[::-1], expected, rtol=1e-4)
        return call(fit, rows)

    return versus("Three variances, mccurdy2020", ours, "sparse `rma.mv`", lambda: Cost(peer()[0]))


def _bayes_factors(bench):
    rng = bench.rng("t tests")
    n = rng.integers(5, 500, bench.size(100_000))
    t = rng.normal(rng.choice([0, 0.2, 0.8], len(n)) * np.sqrt(n / 2))

    def theirs():
        from pingouin import bayesfactor_ttest

        with warnings.catch_warnings(action="ignore"):
            return call(lambda: list(map(bayesfactor_ttest, t.tolist(), n.tolist(), n.tolist())))

    ours = partial(call, jzs_log_bf, t, 2.0 * n - 2, n / 2)
    return versus("100,000 JZS Bayes factors", ours, "pingouin", theirs)


def _raw_data(bench):
    models = {"model1": "score ~ age", "model2": "score ~ age + cue"}

    def file():
        size = bench.size(1_000_000)
        return bench.csv("raw", lambda rng: workloads.participants(rng, 1, size).round(3))

    def statsmodels(path):
        from statsmodels.formula.api import ols

        frame = pd.read_csv(path)
        return [ols(model, frame).fit().ssr for model in models.values()]

    return versus(
        "`calc --data`, a million rows",
        partial(call, lambda path: Ledger.calc(data=path, **models), file, repeats=3),
        "pandas and statsmodels",
        partial(call, statsmodels, file, repeats=3),
    )
