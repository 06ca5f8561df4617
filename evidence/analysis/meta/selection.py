"""Selective reporting in `meta`: a selection model, and the adjusted model's accounts."""

from evidence.analysis.meta.inputs import Estimates
from evidence.records.meta import AccountWeight, SelectionModel
from evidence.stats.accounts import ACCOUNTS
from evidence.stats.adjusted import Adjusted
from evidence.stats.selection_model import fit_selection


def selection_model(estimates: Estimates) -> SelectionModel:
    fit = fit_selection(estimates.y, estimates.v)
    side = "positive" if fit.side > 0 else "negative"
    if fit.problem:
        return SelectionModel(side, len(estimates), fit.significant, fit.problem)
    return SelectionModel(
        side,
        len(estimates),
        fit.significant,
        estimate=fit.estimate,
        se=fit.se,
        ci=(fit.ci_low, fit.ci_high),
        p=fit.p,
        tau2=fit.tau2,
        weight=fit.weight,
        weight_se=fit.weight_se,
        lrt=fit.lrt,
        lrt_p=fit.lrt_p,
        log_lr=fit.log_lr - 1,  # AIC, for the weight
        log_lr_uncorrected=fit.log_lr,
    )


def account_weights(model: Adjusted) -> tuple[AccountWeight, ...]:
    """Of the first effect. With nothing exposed the accounts are all alike, so none is given."""
    if not model.exposed[0]:
        return ()
    pairs = zip(ACCOUNTS, model.weights[0].tolist(), strict=True)
    return tuple(AccountWeight(**account._asdict(), weight=weight) for account, weight in pairs)
