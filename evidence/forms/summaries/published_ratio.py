"""A likelihood ratio that someone else worked out."""

import numpy as np

from evidence.forms.form import Form
from evidence.forms.given import Derived, Given
from evidence.records.values import log_of_ratio


def _derive(given: Given) -> Derived:
    log_lr = np.array([log_of_ratio(ratio) for ratio in given.values("lr")])
    given.assume("The ratio is taken as already corrected.")
    corrected = dict.fromkeys(("log_lr_aic", "log_lr_aicc", "log_lr_bic"), log_lr)
    return {"participants": given["n"], **corrected}


FORM = Form(
    name="published ratio",
    required="lr",
    optional="n",
    already_corrected=True,
    derive=_derive,
    explain=lambda sheet: sheet.add("λ", "as published, and taken as corrected", "log_lr_aicc"),
    examples={"Published ratio": {"lr": 14.7}},
)
