"""Makes a ledger with the results that 0.1.0 got wrong, and keeps the figures that it reported.

Run it in this folder, with 0.1.0 installed: python make.py
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from evidence import Ledger

MEANS = {"means": "7.5,6,5.5,5", "sds": 1, "ns": 30, "contrast": "1,-1,-1,1"}
TABLE = pd.DataFrame(
    {
        "Source": ["group", "Error(between)", "time", "time * group", "Error(time)"],
        "df": [1, 38, 1, 1, 38],
        "SS": [3, 70, 2, 1.5, 6],
    }
)
_ROWS = np.arange(40)
DATA = pd.DataFrame({"group": np.where(_ROWS < 22, "treat", "ctrl"), "pre": np.sin(_ROWS)})
DATA["post"] = DATA.pre + 0.4 * np.cos(3 * _ROWS) + 0.3 * (_ROWS < 22)
PRE_POST = {
    "data": DATA,
    "within": "time = pre, post",
    "model1": "y ~ group + time",
    "model2": "y ~ group * time",
    "contrast": "treat - ctrl, post - pre",
}
RESULTS = {
    "pre-post": PRE_POST | {"reverse": True},
    "no-pretest": PRE_POST
    | {
        "data": DATA.rename(columns={"pre": "a", "post": "b"}),
        "within": "time = a, b",
        "contrast": "treat - ctrl, b - a",
    },
    "contrast": MEANS,
    "table": {"anova": TABLE, "model1": "group + time", "model2": "full", "direction": "positive"},
    "welch": {"stat": "t(27.4) = 2.6", "design": "between"},
    "lme4": {"stat": "t(27.4) = 2.5", "design": "within"},
    "too-few-df": {"stat": "t(27.4) = 2.4", "design": "between", "n1": 100, "n2": 100},
    "observations": {"stat": "F(2, 38) = 4", "design": "within", "n": 40},
    "sound-welch": {"stat": "t(27.4) = 2.3", "design": "between", "n1": 15, "n2": 16},
    "sound-means": {"means": "5, 6", "sds": 1, "ns": 30, "contrast": "-1, 1"},
}


def figures(report):
    return [report.log_lr, report.participants, report.pooled and report.pooled.estimate]


if __name__ == "__main__":
    ledger = Ledger("0.1.0.db", author="tester")
    for effect, fields in RESULTS.items():
        ledger.log(effect, study=effect, **fields)
    with Path("0.1.0.json").open("w") as file:
        json.dump({effect: figures(ledger.report(effect)) for effect in RESULTS}, file, indent=1)
