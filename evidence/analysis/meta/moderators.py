"""Meta-regression on stored columns and their interactions, with a test and a ratio for each."""

import math
from collections.abc import Iterator
from itertools import chain, product

import numpy as np

from evidence.analysis.meta.design_matrix import MOST_LEVELS, Crossing, Design, cells_of, code
from evidence.analysis.meta.inputs import Estimates, cells_in
from evidence.analysis.meta.model import inference, level_variances, model_of, terms
from evidence.analysis.meta.options import Options, crossed
from evidence.analysis.meta.ratios import corrected
from evidence.analysis.samples import Samples
from evidence.errors import InputError
from evidence.records.meta import Level, Moderator, Regression
from evidence.records.notation import counted, favouring, listed
from evidence.records.values import name_key
from evidence.stats.arrays import Floats, Ints
from evidence.stats.linear import first_dependent
from evidence.stats.reading import CLEAR
from evidence.stats.robust import FEWEST_DF, ClusterRobust

_LINE_POINTS = 15


def moderators(samples: Samples, estimates: Estimates, options: Options) -> tuple[Moderator, ...]:
    spelling: dict[str, str] = {}
    asked: dict[frozenset[str], Crossing] = {}
    factors: set[str] = set()
    for text, is_factor in options.moderators.items():
        # A column's own name may have the mark of an interaction in it.
        whole = len(crossed(text)) == 1 or any(
            cell is not None for cell in cells_in(samples.holdings, text, strict=False)
        )
        names = [spelling.setdefault(name_key(n), n) for n in ([text] if whole else crossed(text))]
        if len(set(names)) < len(names):
            raise InputError(f'The interaction "{text}" names one moderator twice.')
        asked.setdefault(frozenset(names), tuple(names))
        factors.update(names * is_factor)
    models = [list(asked.values())] if options.together else [[each] for each in asked.values()]
    fitted = (_Regression(samples, estimates, model, factors, options) for model in models)
    return tuple(each.report(crossing) for each in fitted for crossing in each.design.asked)


def _name(crossing: Crossing) -> str:
    return " × ".join(crossing)


def _quoted(names: list[str]) -> str:
    return listed([f'"{name}"' for name in names])


class _Regression:
    """One model of the estimates that have a value for each of its moderators."""

    def __init__(
        self,
        samples: Samples,
        estimates: Estimates,
        asked: list[Crossing],
        factors: set[str],
        options: Options,
    ) -> None:
        names = list(dict.fromkeys(chain(*asked)))
        cells = [cells_of(samples, estimates, name, per_result=options.robust) for name in names]
        complete = np.array([None not in row for row in zip(*cells, strict=True)])
        if not complete.any():
            raise InputError(
                f"No sample here has a value for {_quoted(names)}.",
                terminal="Add values with evidence amend.",
            )
        self.missing = tuple(dict.fromkeys(samples.holdings["study"][estimates.row[~complete]]))
        self.rows = np.flatnonzero(complete).tolist()
        self.estimates, self.options = estimates.only(complete), options
        self.correction = samples.holdings.correction
        coded = {
            name: code(name, column[complete], as_labels=name in factors)
            for name, column in zip(names, cells, strict=True)
        }
        self.design = Design(coded, asked)
        self._refuse_undetermined()
        model = model_of(self.estimates, self.design.x, options)
        if options.cluster and len(self.estimates.clusters) > 1 and model.spare_units[-1] < 1:
            raise InputError(
                f"{_quoted(names)} can account for every difference between the clusters of "
                f'"{options.cluster}", which leaves no way to tell how much they vary. Leave out '
                "the moderator or `cluster`."
            )
        self.fit = model.fit(options.method)
        self.inference = inference(self.fit, options)

    def _refuse_undetermined(self) -> None:
        design, samples = self.design, len(self.estimates.samples)
        for crossing in design.asked:
            if (size := math.prod(len(design.coded[n].labels) for n in crossing)) > MOST_LEVELS:
                raise InputError(
                    f'The interaction "{_name(crossing)}" has {size:,} combinations of levels, and '
                    f"at most {MOST_LEVELS} can be compared. Group them in columns with fewer."
                )
            factors = tuple(name for name in crossing if design.coded[name].level is not None)
            if len(factors) > 1 and not (counts := self._counts(factors, self.estimates.row)).all():
                raise InputError(
                    f"No result has {self._cell(factors, int(counts.argmin()))}, so the "
                    f'interaction "{_name(crossing)}" cannot be fitted. Group levels, or leave one '
                    "out with `where`."
                )
        if samples <= (size := len(design.terms)):
            raise InputError(
                f"A model of {_quoted(list(map(_name, design.asked)))} has {size} coefficients, "
                f"so it needs at least {size + 1} samples with a value, and has {samples}."
            )
        if (dependent := first_dependent(design.x)) is not None:
            crossing, term = design.terms[dependent]
            if len(crossing) > 1:
                raise InputError(
                    f'The interaction "{_name(crossing)}" cannot be fitted: its coefficient '
                    f'"{term}" follows from the others, as when one moderator does not vary within '
                    "a level of another. Group levels, or leave one out with `where`."
                )
            which = f' (in "{term}")' * (term != _name(crossing))
            raise InputError(
                f'The moderator "{_name(crossing)}" follows from the others in these samples'
                f"{which}, so its effect cannot be told from theirs. Leave one of them out."
            )

    def _counts(self, crossing: Crossing, unit: Ints) -> Ints:
        """How many different units have a result at each level of categorical moderators."""
        cells, size = self.design.cells(crossing), len(self.design.means(crossing)[0])
        assert cells is not None
        return np.bincount(np.unique(unit * size + cells) % size, minlength=size)

    def _cell(self, crossing: Crossing, at: int) -> str:
        each = ([f'{name} "{x}"' for x in self.design.coded[name].labels] for name in crossing)
        return " with ".join(list(product(*each))[at])

    def report(self, crossing: Crossing) -> Moderator:
        design, fit, estimates, options = self.design, self.fit, self.estimates, self.options
        own, categorical = design.columns(crossing), design.cells(crossing) is not None
        (names, lines), (labels, means) = design.coefficients(crossing), design.means(crossing)
        remarks = list(self._lone_cluster(crossing, np.vstack([lines, means])))
        doubt = "one-cluster" if remarks else None
        coefficients = terms(names, self.inference.combine(lines))
        counts = [
            self._counts(crossing, unit).tolist() if categorical else [None] * len(labels)
            for unit in (estimates.sample, estimates.row)
        ]
        levels = zip(terms(labels, self.inference.combine(means)), *counts, strict=True)

        reduced = model_of(estimates, design.x[:, ~own], options)
        without = reduced.fit(options.method, fit.varying)
        ratio = log_lr = None
        if options.robust:
            remarks.append("There is no likelihood ratio, as it would rest on the working model.")
            if any(each.df and each.df < FEWEST_DF for each in coefficients[1:]):
                remarks.append(f"Distrust a p that has under {FEWEST_DF} degrees of freedom.")
                doubt = doubt or "few-df"
        else:
            full, less = (model.fit("ml", fit.varying) for model in (fit.model, reduced))
            ratio = max(full.log_likelihood - less.log_likelihood, 0)
            k2 = len(own) + int(fit.varying.sum())
            log_lr = corrected(ratio, self.correction, k2 - int(own.sum()), k2, len(estimates))
            if log_lr is None:
                remarks.append(f"AICc needs at least {counted(k2 + 2, 'sample')} for this model.")
            elif self.correction == "aicc" and (aic := ratio - int(own.sum())) - log_lr >= CLEAR:
                doubt = "few-samples"
                remarks.append(
                    "With so few samples, AICc leans hard against any moderator. Under AIC the "
                    f"ratio is {favouring(aic, 'it', 'none')}."
                )
        kind = "categorical" if categorical else "continuous"
        return Moderator(
            name=_name(crossing),
            kind="interaction" if len(crossing) > 1 else kind,
            adjusted_for=tuple(_name(other) for other in design.asked if other != crossing),
            samples=len(estimates.samples),
            log_lr=log_lr,
            log_lr_uncorrected=ratio,
            test=self.inference.test(np.flatnonzero(own)),
            coefficients=coefficients,
            levels=tuple(
                Level(**vars(term), samples=n, results=k if options.robust else None)
                for term, n, k in levels
            ),
            tau2=fit.tau2,
            variances=level_variances(fit, intervals=False),
            i2=fit.i2,
            q=fit.model.q,
            r2=max(100 * (1 - fit.tau2 / without.tau2), 0) if without.tau2 else None,
            missing=self.missing,
            remarks=tuple(remarks),
            doubt=doubt,
            regression=self._fitted_to(crossing),
        )

    def _fitted_to(self, crossing: Crossing) -> Regression:
        coded, line = self.design.coded, []
        if len(crossing) == 1 and coded[crossing[0]].level is None:
            at, lines = self.design.along(crossing[0], _LINE_POINTS)
            fitted = self.inference.combine(lines)
            line = np.column_stack([at, fitted.estimate, *fitted.ci]).tolist()
        values = {
            name: each.x[:, 0] if each.level is None else np.array(each.labels, object)[each.level]
            for name, each in coded.items()
        }
        return Regression(
            rows=self.rows,
            values={name: each.tolist() for name, each in values.items()},
            levels={name: each.labels for name, each in coded.items() if each.level is not None},
            terms=self.design.crossings[1:],
            tested=crossing,
            line=line,
        )

    def _lone_cluster(self, crossing: Crossing, lines: Floats) -> Iterator[str]:
        """Where one cluster decides a coefficient, a remark or, with no scatter left, an error."""
        robust, unit = self.inference, self.options.top_level
        if not isinstance(robust, ClusterRobust):
            return
        scattered, lone = robust.has_scatter(lines).all(), robust.rests_on_one_cluster(lines).any()
        what = lone and (self._lone_level(crossing) or f'A coefficient of "{_name(crossing)}"')
        if lone and scattered:
            yield (
                f"{what} rests on a single {unit}, so the robust errors and tests that involve it "
                "are too small. Do not report them."
            )
        elif lone:
            raise InputError(
                f"{what} rests on a single {unit}, so it has no robust error. Leave it out with "
                "`where`, or leave out `robust`."
            )
        elif not scattered:
            raise InputError(
                f'The {unit}s agree exactly on "{_name(crossing)}", so there is no scatter to base '
                "a robust error on. Leave out `robust`."
            )

    def _lone_level(self, crossing: Crossing) -> str | None:
        for each in sorted(self.design.crossings[1:], key=lambda c: not set(c) <= set(crossing)):
            if self.design.cells(each) is not None:
                counts = self._counts(each, self.estimates.cluster)
                if counts.min() == 1:
                    return f"The level {self._cell(each, int(counts.argmin()))}"
        return None
