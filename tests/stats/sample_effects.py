"""The sample data as estimates and variances, worked out here without the code under test."""

import json

import numpy as np
import pandas as pd
from scipy.special import gammaln

from tests.paths import REFERENCE, SAMPLE

METAFOR = json.loads((REFERENCE / "metafor.json").read_text())


def _read():
    means = pd.concat(
        pd.read_csv(SAMPLE / f"{name}.csv") for name in ("brain-image", "red-attraction")
    )
    df = means.n1 + means.n2 - 2
    sd = np.sqrt(((means.n1 - 1) * means.sd1**2 + (means.n2 - 1) * means.sd2**2) / df)
    shrink = np.exp(gammaln(df / 2) - gammaln((df - 1) / 2)) / np.sqrt(df / 2)
    g = (means.mean1 - means.mean2) / sd * shrink
    means = means.assign(y=g, v=1 / means.n1 + 1 / means.n2 + g**2 / (2 * (df + 2)), unit=1.0)
    r = pd.read_csv(SAMPLE / "conscientiousness.csv")
    both = pd.concat([means, r.assign(y=np.arctanh(r.r), v=1 / (r.n - 3), unit=0.5)])
    return dict(list(both.groupby("effect")))


EFFECTS = _read()


def estimates(effect):
    return EFFECTS[effect].y.to_numpy(), EFFECTS[effect].v.to_numpy()
