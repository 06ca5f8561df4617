"""A result of `meta` as an R script that holds the data and fits the same models with metafor."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evidence.records.meta import LevelVariance, Meta, Moderator
from evidence.records.metrics import FISHER, LOG, LOGIT, METRICS
from evidence.report.documents.reproduction import command
from evidence.report.text import printable

_WIDTH = 96
_METHODS = {"reml": "REML", "ml": "ML", "dl": "DL", "pm": "PM", "common": "EE"}
_BACK = {FISHER: "tanh", LOG: "exp", LOGIT: "plogis"}
# R's reserved words, and the names that the script's own models look up among the columns.
_TAKEN = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_TAKEN |= {"study", "yi", "vi", "sample", "cluster", "result", "control", "arm", "loading", "d"}

_COVARIANCE = """\
# The covariance of each sample's sampling errors, whose outcomes correlate by rho.
covariance <- function(d, rho) lapply(split(d, d$sample), function(s) {
%s
  diag(R) <- 1
  R * outer(sqrt(s$vi), sqrt(s$vi))
})"""
_OUTCOMES = "  R <- matrix(rho, nrow(s), nrow(s))"
_ARMS = """\
  # An error is a control group's part, of size `loading`, and an arm's own part.
  same <- function(x) outer(x, x, "==")
  own <- sqrt((1 - s$loading^2) / rowSums(same(s$control) & same(s$arm)))
  common <- outer(s$loading, s$loading)
  R <- ifelse(same(s$control), common, rho * (common + same(s$arm) * outer(own, own)))"""
_MEANS = """\
# The design's mean row when every study is given each line of `points` in turn.
rows_at <- function(mods, d, points) t(sapply(seq_len(nrow(points)), function(i) {
  for (name in names(points)) d[[name]][] <- points[[name]][i]
  colMeans(model.matrix(mods, d))
}))"""


def script(meta: Meta) -> str:
    parts: list[Iterable[str]] = [_preface(meta), _data(meta), _pooled(meta)]
    parts += [[_MEANS]] * bool(meta.moderators)
    parts += [_moderator(meta, each) for each in meta.moderators]
    parts += [_bias(meta), _influence(meta)]
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"


def _preface(meta: Meta) -> Iterator[str]:
    made, metric = meta.provenance, METRICS[meta.pooled.metric]
    yield from _comment(
        f"Written by evidence {made.version} from ledger entry {made.entry} ({made.hash}). Run it "
        "with Rscript, and compare what it prints with the output of:"
    )
    yield from (f"#   {_ascii(line)}" for line in command(meta).splitlines())
    yield "#"
    yield from _comment(
        f"It starts from the effect sizes ({metric.name}) and variances that evidence worked out, "
        "so it checks neither those nor which results were left out. It does NOT reproduce:"
    )
    for item in _not_reproduced(meta):
        yield from _comment(item, "- ")
    yield ""
    yield "library(metafor)"
    if meta.robust:
        yield "library(clubSandwich)"
        yield "in_full <- function(table) print.data.frame(table, digits = 6, row.names = FALSE)"
    yield 'options(width = 120, contrasts = c("contr.treatment", "contr.poly"))'
    yield 'heading <- function(text) cat("\\n==", text, "==\\n")'


def _not_reproduced(meta: Meta) -> Iterator[str]:
    if meta.has_null:
        yield "the reading, any Bayes factor, or the size adjusted for selective reporting;"
        yield "the likelihood ratios and support intervals;"
    if meta.variances:
        yield "I-squared in a model with several levels;"
    if meta.asked.together or any(m.variances or m.kind == "interaction" for m in meta.moderators):
        yield "the share of tau-squared that a moderator removes;"
    if meta.asked.together:
        yield (
            "a moderator's intercept, or the coefficients within an interaction, which evidence "
            "gives at the averages of the other moderators;"
        )
    for each in meta.moderators:
        if not _has_means(each):
            yield f"the means of {each.name}, as other moderators interact;"
    yield "the table of subsets of the results."


def _data(meta: Meta) -> Iterator[str]:
    data = meta.data.columns()
    columns = {"study": data["study"], "yi": data["estimate"], "vi": data["variance"]}
    if meta.per_result or meta.cluster or meta.robust:
        columns |= {name: data[name] for name in ("sample", *["cluster"] * bool(meta.cluster))}
    arms = meta.has_arms
    columns |= {name: data[name] for name in ("control", "arm", "loading") if arms}
    yield _frame("dat", columns)
    if meta.per_result:
        yield "dat$result <- seq_len(nrow(dat))\n"
        yield _COVARIANCE % (_ARMS if arms else _OUTCOMES)
    once = meta.sample_data.columns()
    yield "\n# The tests of bias and influence count each sample once, as if independent."
    if once["estimate"] == data["estimate"] and once["variance"] == data["variance"]:
        yield "once <- dat"
    else:
        yield _frame(
            "once", {"study": once["study"], "yi": once["estimate"], "vi": once["variance"]}
        )


def _pooled(meta: Meta) -> Iterator[str]:
    yield _heading(f"{meta.effect}: pooled estimate")
    yield "d <- dat"
    yield f"fit <- {_fit(meta, meta.variances)}"
    if meta.robust:
        yield "# The working model. Its standard error is not the robust one, which follows."
        yield "print(fit)"
        yield f"robust <- conf_int(fit, {_robust(meta)})"
        yield _heading("Robust estimate")
        yield f"in_full(robust)\nin_full(coef_test(fit, {_robust(meta)}))"
        yield "ends <- c(robust$beta, robust$CI_L, robust$CI_U)"
        if meta.prediction:
            yield f"tau2 <- {'sum(fit$sigma2)' if meta.variances else 'fit$tau2'}"
            yield "reach <- qt(0.975, robust$df) * sqrt(tau2 + robust$SE^2)"
            yield 'cat("Prediction interval:", robust$beta + c(-reach, reach), "\\n")'
    else:
        yield "print(fit)\nprint(predict(fit))"
    if back := _BACK.get(METRICS[meta.pooled.metric].link):
        ends = "ends" if meta.robust else "c(coef(fit), fit$ci.lb, fit$ci.ub)"
        yield f'cat("As {METRICS[meta.pooled.metric].shown}:", {back}({ends}), "\\n")'
    if meta.variances or (meta.heterogeneity and meta.heterogeneity.tau2_ci):
        yield _heading("Intervals for the variances")
        yield "try(print(confint(fit)))"
    for other in meta.other_rhos:
        yield _heading(f"With rho = {other.rho:g}")
        yield f"other <- {_fit(meta, meta.variances, rho=other.rho)}"
        yield f"in_full(conf_int(other, {_robust(meta)}))"


def _fit(
    meta: Meta, variances: Sequence[LevelVariance], mods: str = "", rho: float | None = None
) -> str:
    """The call that fits the model to `d`."""
    given = [f"mods = {mods}"] * bool(mods)
    levels = [f"~ 1 | {each.level}" for each in variances if each.variance is not None]
    if levels or (meta.per_result and meta.method == "common"):
        v = f"covariance(d, {(meta.rho or 0) if rho is None else rho})" if meta.per_result else "vi"
        given += [f"random = list({', '.join(levels)})"] * bool(levels)
        method = "ML" if meta.method == "ml" else "REML"
        return f'rma.mv({", ".join(["yi", v, *given])}, data = d, method = "{method}")'
    given += ['test = "knha"'] * (meta.interval == "knapp-hartung")
    return _rma(meta.method, "d", *given)


def _rma(method: str, data: str, *given: str) -> str:
    # Shorter steps than metafor's own let it converge where the likelihood is flat.
    control = ["control = list(stepadj = 0.5, maxiter = 1000, threshold = 1e-8)"]
    words = ["yi, vi", *given, f'data = {data}, method = "{_METHODS[method]}"']
    return "rma(" + ",\n  ".join([", ".join(words), *control * (method in ("reml", "ml"))]) + ")"


def _robust(meta: Meta) -> str:
    return f'vcov = "CR2", cluster = d${"cluster" if meta.cluster else "sample"}'


def _moderator(meta: Meta, found: Moderator) -> Iterator[str]:
    fitted, robust = found.regression, meta.robust
    names = _identifiers(fitted.values)
    yield _heading(f"Moderator: {found.name}")
    whole = len(fitted.rows) == len(meta.data)
    yield "d <- dat" if whole else f"d <- dat[{_vector([at + 1 for at in fitted.rows])}, ]"
    for name, values in fitted.values.items():
        column = _vector(values)
        if name in fitted.levels:
            column = f"factor({column},\n  levels = {_vector(fitted.levels[name])})"
        yield f"d${names[name]} <- {column}"
    yield f"mods <- ~ {' + '.join(':'.join(names[n] for n in term) for term in fitted.terms)}"
    yield f"fit <- {_fit(meta, found.variances, 'mods')}"
    yield "print(fit)"
    if robust:
        yield f"in_full(conf_int(fit, {_robust(meta)}))"
        yield f"in_full(coef_test(fit, {_robust(meta)}))"

    if _has_means(found):
        # R varies the first column fastest, and evidence the last.
        points = [
            f"{names[n]} = {'levels' if n in fitted.levels else 'range'}(d${names[n]})"
            for n in reversed(fitted.tested)
        ]
        yield f"points <- expand.grid({', '.join(points)}, stringsAsFactors = FALSE)"
        yield "rows <- unname(rows_at(mods, d, points))"
        if robust:
            yield f"means <- linear_contrast(fit, {_robust(meta)}, contrasts = rows)"
            shown = '"Est", "SE", "CI_L", "CI_U"'
        else:
            yield "means <- predict(fit, newmods = rows[, -1, drop = FALSE])"
            shown = '"pred", "se", "ci.lb", "ci.ub"'
        yield f"print(cbind(rev(points), as.data.frame(means)[c({shown})]), digits = 6)"

    if not found.test:
        return
    if any(set(fitted.tested) < set(term) for term in fitted.terms):
        yield "# It is part of an interaction, so it is tested at the averages of the others."
        for name in names.values():
            column = f"model.matrix(~ {name}, d)[, -1, drop = FALSE]"
            yield f"d${name} <- scale({column}, scale = FALSE)"
        yield f"fit <- {_fit(meta, found.variances, 'mods')}"
        yield f"in_full(conf_int(fit, {_robust(meta)}))" if robust else "print(coef(summary(fit)))"
    term = fitted.terms.index(fitted.tested) + 1
    yield f'tested <- which(attr(model.matrix(mods, d), "assign") == {term})'
    if robust:
        yield f"in_full(Wald_test(fit, constrain_zero(tested), {_robust(meta)}))"
    else:
        yield "print(anova(fit, btt = tested))"


def _has_means(found: Moderator) -> bool:
    """Whether the mean of the design's rows is the row at the other moderators' means."""
    return all(len(set(term) - set(found.regression.tested)) < 2 for term in found.regression.terms)


def _bias(meta: Meta) -> Iterator[str]:
    if not meta.has_null:
        return
    if meta.small_studies.egger:
        yield _heading("Egger's test")
        yield f"plain <- {_rma(meta.method, 'once')}"
        yield 'print(regtest(plain, model = "lm"))'
        for name, term in (("PET", "sqrt(vi)"), ("PEESE", "vi")):
            yield _heading(name)
            yield f"line <- lm(yi ~ {term}, weights = 1 / vi, data = once)"
            yield "print(cbind(estimate = coef(line), confint(line))[1, ])"
        yield _heading("Trim and fill")
        yield "try(print(trimfill(plain)))"
    if meta.selection and not meta.selection.problem:
        side = "greater" if meta.selection.side == "positive" else "less"
        yield _heading("Selection model")
        yield "# Some versions of metafor need the package numDeriv for this."
        yield f"unselected <- {_rma('ml', 'once')}"
        steps = f'type = "stepfun", steps = 0.025, alternative = "{side}"'
        yield f"try(print(selmodel(unselected, {steps})))"


def _influence(meta: Meta) -> Iterator[str]:
    if len(meta.influence) > 2:
        yield _heading("Leave one out")
        yield f"without <- as.data.frame(leave1out({_rma(meta.method, 'once')}))"
        yield 'print(cbind(once["study"], without[c("estimate", "ci.lb", "ci.ub")]), digits = 4)'


def _identifiers(names: Iterable[str]) -> dict[str, str]:
    """A plain R name for each column, as like its own as can be."""
    found: dict[str, str] = {}
    for name in names:
        plain = re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")[:40]
        plain = plain if plain[:1].isalpha() else f"x{plain}"
        while plain in _TAKEN or plain in found.values():
            plain += "_"
        found[name] = plain
    return found


def _frame(name: str, columns: Mapping[str, Sequence[Any]]) -> str:
    listing = ",\n".join(f"  {key} = {_vector(values)}" for key, values in columns.items())
    return f"{name} <- data.frame(\n{listing}\n)"


def _vector(values: Sequence[Any]) -> str:
    """Numbers keep every digit. Lines break only between values."""
    lines = [""]
    for value in values:
        written = _string(value) if isinstance(value, str) else repr(value)
        if lines[-1] and len(lines[-1]) + len(written) > _WIDTH - 6:
            lines.append("")
        lines[-1] += f"{written}, "
    body = "\n    ".join(map(str.rstrip, lines)).removesuffix(",")
    return f"c({body})" if len(lines) == 1 and len(body) < 60 else f"c(\n    {body})"


def _string(text: str) -> str:
    """An R string in ASCII, so that it reads the same in every locale."""
    return '"' + _ascii(re.sub(r'["\\]', r"\\\g<0>", text)) + '"'


def _ascii(text: str) -> str:
    return re.sub("[^ -~]", lambda letter: f"\\U{{{ord(letter[0]) or 32:x}}}", text)


def _heading(text: str) -> str:
    return f"heading({_string(printable(text))})"


def _comment(text: str, bullet: str = "") -> list[str]:
    indents = {"initial_indent": f"# {bullet}", "subsequent_indent": "# " + " " * len(bullet)}
    return textwrap.wrap(_ascii(text), _WIDTH, **indents)  # type: ignore[arg-type]
