"""Meta-regression on stored columns, with a corrected likelihood ratio for each."""

import numpy as np

from evidence.analysis.meta.design_matrix import Coded, cells_of, code
from evidence.analysis.meta.model import Estimates, fit, terms
from evidence.analysis.meta.options import Options
from evidence.analysis.meta.ratios import corrected
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records.meta import Level, Moderator, Term
from evidence.records.notation import counted, listed
from evidence.stats.arrays import Bools, Floats, Ints
from evidence.stats.linear import first_dependent
from evidence.stats.regression import regress
from evidence.stats.robust import FEWEST_DF


def moderators(samples: Samples, estimates: Estimates, options: Options) -> tuple[Moderator, ...]:
    names = list(options.moderators)
    models = [names] if options.together else [[name] for name in names]
    return tuple(each for model in models for each in _model(samples, estimates, model, options))


def _design(coded: list[Coded], samples: int) -> tuple[Floats, Ints]:
    """The design matrix, and the moderator that each column belongs to (-1 for the intercept)."""
    # Centred, so that a slope on large numbers, such as years, costs no digits.
    columns = np.hstack([each.x - each.x.mean(axis=0) for each in coded])
    x = np.column_stack([np.ones(len(columns)), columns])
    owner = np.repeat(np.arange(-1, len(coded)), [1, *(len(each.terms) for each in coded)])
    if samples <= len(owner):
        raise InputError(
            f"A model of {_quoted([each.name for each in coded])} has {len(owner)} coefficients, "
            f"so it needs at least {len(owner) + 1} samples with a value, and has {samples}."
        )
    if (dependent := first_dependent(x)) is not None:
        raise InputError(
            f'The moderator "{coded[owner[dependent]].name}" follows from the others in these '
            "samples, so its effect cannot be told from theirs. Leave one out, or leave out "
            "`together`."
        )
    return x, owner


def _quoted(names: list[str]) -> str:
    return listed([f'"{name}"' for name in names])


def _model(
    samples: Samples, estimates: Estimates, names: list[str], options: Options
) -> list[Moderator]:
    robust, correction = options.interval == "robust", samples.holdings.correction
    cells = [cells_of(samples, estimates, name, per_result=robust) for name in names]
    complete = np.array([None not in row for row in zip(*cells, strict=True)])
    if not complete.any():
        raise InputError(
            f"No sample here has a value for {_quoted(names)}. Add values with evidence amend."
        )
    missing = tuple(dict.fromkeys(samples.holdings["study"][estimates.row[~complete]]))
    estimates = estimates.only(complete)
    clusters = estimates.clusters
    coded = [
        code(name, column[complete], clusters, as_labels=options.moderators[name])
        for name, column in zip(names, cells, strict=True)
    ]
    x, owner = _design(coded, len(clusters))

    full, inference = fit(estimates, x, options)
    uncentred = np.eye(len(owner))
    uncentred[0, 1:] = -np.hstack([each.x.mean(axis=0) for each in coded])
    term_names = ["intercept", *(term for each in coded for term in each.terms)]
    coefficients = terms(term_names, inference.combine(uncentred))
    parameters = len(owner) + (options.method != "common")
    too_few = f"AICc needs at least {counted(parameters + 2, 'sample')} for this model."
    found = []
    for at, each in enumerate(coded):
        own = np.flatnonzero(owner == at)
        reduced = regress(estimates.y, estimates.v, x[:, owner != at], options.method)
        ratio = max(full.log_likelihood - reduced.log_likelihood, 0)
        log_lr = corrected(ratio, correction, parameters - len(own), parameters, len(estimates))
        slopes = [coefficients[column] for column in own]
        levels = terms(each.labels, inference.combine(_level_weights(each, owner == at)))
        found.append(
            Moderator(
                name=each.name,
                kind=each.kind,
                adjusted_for=tuple(name for name in names if name != each.name),
                samples=len(clusters),
                log_lr=None if robust else log_lr,
                log_lr_uncorrected=None if robust else ratio,
                test=inference.test(own),
                coefficients=(coefficients[0], *slopes),
                levels=tuple(
                    Level(**vars(level), samples=n)
                    for level, n in zip(levels, each.counts, strict=True)
                ),
                tau2=full.tau2,
                i2=full.i2,
                q=full.q,
                r2=max(100 * (1 - full.tau2 / reduced.tau2), 0) if reduced.tau2 else None,
                missing=missing,
                remarks=_robust_remarks(slopes) if robust else (too_few,) * (log_lr is None),
            )
        )
    return found


def _level_weights(coded: Coded, columns: Bools) -> Floats:
    weights = np.zeros((len(coded.points), len(columns)))
    weights[:, 0], weights[:, columns] = 1, coded.points - coded.x.mean(axis=0)
    return weights


def _robust_remarks(slopes: list[Term]) -> tuple[str, ...]:
    remarks = ["There is no likelihood ratio, as that would take the results to be independent."]
    if any(slope.df and slope.df < FEWEST_DF for slope in slopes):
        remarks.append(f"A coefficient has under {FEWEST_DF} degrees of freedom: distrust its p.")
    return tuple(remarks)
