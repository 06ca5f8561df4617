"""Two formulas fitted to participant-level data, each effect in its own error stratum."""

from dataclasses import replace

import numpy as np

from evidence.errors import InputError
from evidence.forms.tables.coefficient import added_coefficient
from evidence.forms.tables.design_matrix import Design, Model
from evidence.forms.tables.formula import INTERCEPT, Formula
from evidence.forms.tables.model_comparison import (
    SPHERICITY,
    Comparison,
    Fields,
    Summary,
    TermTest,
    refuse_misnested,
    refuse_strata,
    summary_of,
)
from evidence.forms.tables.participant_rows import Layout, lay_out
from evidence.forms.tables.predictors import Effect, read_predictors, terms_of, with_margins
from evidence.stats import linear

# A column of this many whole numbers or fewer may be the codes of a factor.
_FEW_VALUES = 6
_TYPE_III = "Each effect is averaged over the levels of the others with equal weights (Type III)."


def summarise_data(given: Fields) -> Summary:
    layout = _layout(given, "model2", "model1")
    second = layout.formulas["model2"]
    null = Formula(f"{second.response.typed} ~ 1", second.response, (INTERCEPT,), ())
    first = layout.formulas.get("model1", null)
    predictors = read_predictors(layout, [second, first], as_in_anova=bool(layout.within))
    terms1, terms2 = terms_of(first, predictors), terms_of(second, predictors)
    effects1, effects2 = with_margins(terms1), with_margins(terms2)
    notes = []
    # R would recode the interaction so that it takes over the term that model 1 drops.
    if terms1 < terms2 and effects1 == effects2:
        effects1 = effects2 - (terms2 - terms1)
        notes.append(_TYPE_III)
    design = Design(layout, predictors.values(), effects1 | effects2)
    model1, model2 = design.model(effects1, "model1"), design.model(effects2, "model2")
    comparison, stratum = _compare(design, model1, model2, given.get("contrast"))
    if "contrast" in given and not (comparison.difference and comparison.difference.signed):
        raise InputError(
            "With `data`, `contrast` gives the sign of one difference between two levels, but the "
            "models do not differ by just that. Leave it out, or pick two levels with `where`."
        )
    _check_design(design, given)
    notes += _cautions(design, effects2 - effects1, effects2)
    if comparison.difference and comparison.difference.design == stratum == "between":
        notes += _standardiser(effects2)
    assumptions = [*layout.assumptions, *comparison.assumptions, *notes]
    details = {"table": "data", **layout.details, "model1": first.text, "model2": second.text}
    return summary_of(
        replace(comparison, assumptions=assumptions),
        given,
        design.conditions(model1, model2),
        details | {"stratum": stratum, "lone_cells": design.lone_cells()},
    )


def data_terms(given: Fields) -> tuple[list[TermTest], dict[str, object]]:
    layout = _layout(given, "model")
    formula = layout.formulas["model"]
    predictors = read_predictors(layout, [formula], as_in_anova=True)
    effects = with_margins(terms_of(formula, predictors))
    if not any(effects):
        raise InputError('The model has no terms to test. Name them, as in "score ~ cue * load".')
    design = Design(layout, predictors.values(), effects)
    full = design.model(effects, "model")
    _check_design(design, given)
    notes = [*layout.assumptions, _TYPE_III, *_cautions(design, effects, effects)]
    tests = []
    for effect in design.in_order(filter(None, effects)):
        comparison, stratum = _compare(design, design.model(effects - {effect}, "model"), full)
        comparison = replace(comparison, assumptions=notes + comparison.assumptions)
        tests.append(TermTest(design.name(effect), stratum, comparison))
    strata = list(dict.fromkeys(["between", *(test.stratum for test in tests)]))
    details = {"table": "data", **layout.details, "model": formula.text}
    return sorted(tests, key=lambda test: strata.index(test.stratum)), details


def _layout(given: Fields, required: str, *optional: str) -> Layout:
    if required not in given:
        raise InputError(f'`data` needs `{required}`, a formula such as "score ~ age + cue".')
    return lay_out(given, [required, *filter(given.__contains__, optional)])


def _compare(
    design: Design, first: Model, second: Model, contrast: object = None
) -> tuple[Comparison, str]:
    """The comparison on the scores where the models differ, and the name of their stratum."""

    def exceeds(one: Model, other: Model) -> list[int]:
        return [
            score
            for score, columns in one.items()
            if columns != other[score]
            and linear.adds_to(design.x[:, columns], design.x[:, other[score]]).any()
        ]

    only_first, only_second = exceeds(first, second), exceeds(second, first)
    refuse_misnested(not only_first, not only_second)
    scores = sorted({*only_first, *only_second})
    refuse_strata(list(dict.fromkeys(map(design.stratum, scores))))
    sse1, sse2 = (sum(design.fit(each[s], s).sse for s in scores) for each in (first, second))
    if linear.is_perfect(min(sse1, sse2), design.y):
        raise InputError(
            "A model is a perfect fit: it leaves no error, so no ratio exists. Check that the "
            "response varies, and is not computed from the predictors."
        )
    k1, k2 = (sum(len(each[s]) for s in scores) + 1 for each in (first, second))
    difference = None
    if not only_first and k2 - k1 == 1:
        (score,) = scores
        difference = added_coefficient(design, score, first[score], second[score], contrast)
    comparison = Comparison(
        sse1,
        sse2,
        k1,
        k2,
        n=design.size * len(scores),
        participants=design.size,
        nested=not only_first,
        design="within" if scores[0] else "between",
        difference=difference,
        assumptions=[SPHERICITY] if len(scores) > 1 else [],
    )
    return comparison, design.stratum(scores[0])


def _check_design(design: Design, given: Fields) -> None:
    stated, within = given.get("design"), list(design.layout.within)
    if stated in ("within", "mixed") and not within:
        raise InputError(
            f"`design` is {stated}, but nothing in the models varies within `subject`."
        )
    if stated == "between" and within:
        raise InputError(
            f'`design` is between, but "{within[0]}" varies within `subject`. If each group '
            "numbers its participants afresh, give them different numbers."
        )


def _cautions(design: Design, tested: set[Effect], effects: set[Effect]) -> list[str]:
    """Where numbers were taken as covariates and the user may have meant otherwise."""
    notes = []
    for predictor in design.predictors:
        is_labelled = predictor.name in design.layout.people.attrs.get("codes", ())
        if is_labelled and predictor.is_factor and predictor.width > 2:
            name = predictor.name
            notes.append(
                f'"{name}" is taken as groups. For its codes as numbers write "I({name})".'
            )
        if predictor.values is None or predictor.is_poly:
            continue
        name, is_column = predictor.name, predictor.name in design.layout.people
        first_values = np.unique(predictor.values[:1000])
        if is_column and 2 < len(first_values) <= min(_FEW_VALUES, design.size // 2):
            notes.append(f'"{name}" is taken as a number. For groups write "factor({name})".')
        if design.layout.within:
            notes.append(f'"{name}" is centred on its mean.')
        elif any(
            each and predictor not in each and each | {predictor} in effects for each in tested
        ):
            notes.append(f'A term that interacts with "{name}" is tested where that is 0.')
    return notes


def _standardiser(effects: set[Effect]) -> list[str]:
    if any(not predictor.levels for effect in effects for predictor in effect):
        return ["d is the adjusted difference over the SD within groups, not adjusted."]
    return []
