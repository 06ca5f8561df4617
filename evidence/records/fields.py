"""The one vocabulary: each field is an option, a file column, a keyword and a form field."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from evidence.errors import InputError, nearest
from evidence.records import values

T = TypeVar("T")

CORRECTIONS = {"aicc": "AICc", "aic": "AIC", "bic": "BIC"}
DEFAULT_CORRECTION = "aicc"

# The states of a result, a study or anything else that the ledger holds.
ACTIVE = "active"
RETRACTED = "retracted"
UNDONE = "undone"  # it counts as never having been there, as when its import is undone

LOG_SITES = "log sites"
UNDOABLE = ("import", LOG_SITES)  # the actions of the entries that can be undone


class Group(StrEnum):
    """What a field describes."""

    NAME = "name"  # which effect, study, sample and outcome a result belongs to
    STUDY = "study"
    RESULT = "result"
    SUMMARY = "summary"  # the numbers of a summary form
    TABLE = "table"  # the inputs that are first reduced to two model fits


@dataclass(frozen=True)
class Field:
    name: str
    group: Group
    read: Callable[[object], object]
    help: str
    choices: tuple[str, ...] = ()

    def parse(self, value: object) -> object:
        """The value as the ledger keeps it, or None where it is blank."""
        if isinstance(value, str):
            if not value.strip():
                return None
        # A NaN among the numbers may be a failed calculation, so it is refused and not passed over.
        elif value is None or (self.group is not Group.SUMMARY and values.is_missing(value)):
            return None
        return checked(self.name, self.read, value)


def checked(name: str, read: Callable[[object], T], value: object) -> T:
    """Read one value, with an error that names the field or option."""
    try:
        return read(value)
    except ValueError as fault:
        shown = "".join(c if c.isprintable() else "?" for c in str(value)[:60])
        raise InputError(f'`{name}` {fault}, but is "{shown}".') from None


def _choice(name: str, group: Group, help: str, words: str, **synonyms: str) -> Field:
    choices = tuple(words.split())
    spellings = {other: word for word, others in synonyms.items() for other in others.split()}
    spellings = {other: word.replace("_", "-") for other, word in spellings.items()}
    return Field(name, group, values.choice(choices, spellings), help, choices)


def _flag(name: str, group: Group, help: str) -> Field:
    return Field(name, group, values.flag, help, ("yes", "no"))


def _summary(name: str, read: Callable[[object], object], help: str) -> Field:
    return Field(name, Group.SUMMARY, read, help)


def _each_group(name: str, read: Callable[[object], object], help: str) -> list[Field]:
    """A field for group 1 and one for group 2; the number goes where `name` has a #."""
    return [_summary(name.replace("#", g), read, f"{help} of group {g}.") for g in "12"]


def _table(name: str, help: str) -> Field:
    return Field(name, Group.TABLE, values.as_given, help)


def _exact_p(value: object) -> float:
    bound = isinstance(value, str) and value.lstrip("p ").startswith(tuple("<>≤≥"))
    if bound or not 1e-300 <= (p := values.number(value)) <= 1:
        raise ValueError("must be an exact p above 0 and at most 1; a bound gives no effect size")
    return p


_ALL = (
    Field("effect", Group.NAME, values.name, "The claim under test."),
    Field("study", Group.NAME, values.name, "The piece of research."),
    Field("sample", Group.NAME, values.name, "The participants, if not the study's own."),
    Field("outcome", Group.NAME, values.name, "What tells a sample's results apart."),
    Field("date", Group.STUDY, values.date, "When the study was done; a year is enough."),
    Field("lab", Group.STUDY, values.name, "Who did the study."),
    Field("citation", Group.STUDY, values.text, "Where the study is reported."),
    _flag("preregistered", Group.STUDY, "Whether the study was preregistered."),
    _flag("published", Group.STUDY, "Whether the study is published."),
    _flag("unselected", Group.STUDY, "Whether it would be here whatever it had shown."),
    _flag("primary", Group.RESULT, "Whether this is the result that counts for its sample."),
    _choice("role", Group.RESULT, "The study's part in this effect.", "original replication"),
    Field("notes", Group.RESULT, values.text, "Anything else worth keeping."),
    _summary("n1", values.size, "Size of group 1, the treatment."),
    _summary("mean1", values.number, "Mean of condition 1."),
    _summary("sd1", values.spread, "SD of condition 1."),
    _summary("n2", values.size, "Size of group 2, the control."),
    _summary("mean2", values.number, "Mean of condition 2; the difference is 1 minus 2."),
    _summary("sd2", values.spread, "SD of condition 2."),
    _summary("n", values.size, "Participants; for two model fits, independent observations."),
    _summary("mean", values.number, "Mean of one sample."),
    _summary("sd", values.positive, "SD of one sample, or of the scores behind a coefficient."),
    _summary("null", values.number, "The mean under no effect; 0 unless given."),
    _summary("r", values.correlation, "A correlation, or that between paired scores."),
    _summary("sd_diff", values.positive, "SD of the paired differences."),
    _summary("stat", values.text, 'A reported test, such as "t(38) = 1.04".'),
    _choice(
        "design",
        Group.SUMMARY,
        "How the conditions were compared; mixed is an ANOVA, and multilevel a mixed model.",
        "between within one-sample mixed correlation multilevel",
        between="independent between-subjects between-groups",
        within="paired within-subjects repeated-measures",
        multilevel="mixed-model mixed-effects lmm",
    ),
    _choice(
        "direction",
        Group.SUMMARY,
        "The sign of an F, χ², η², p or two fits.",
        "positive negative",
        positive="+",
        negative="- − –",
    ),
    _flag("reverse", Group.SUMMARY, "Flip the sign, for a measure on which lower means more."),
    _summary("sse1", values.positive, "Unexplained sum of squares of model 1."),
    _summary("sse2", values.positive, "The same for model 2, the one with the effect."),
    _summary("rsq1", values.r_squared, "R² of model 1."),
    _summary("rsq2", values.r_squared, "R² of model 2."),
    _summary("k1", values.size, "Parameters of model 1, the variance included."),
    _summary("k2", values.size, "Parameters of model 2, the variance included."),
    _summary("participants", values.size, "Participants behind two fits, where that is not n."),
    _summary("n_effective", values.positive, "For two fits of a contrast, m in d = t / √m."),
    _summary("complexity", values.positive, "The complexity term C of the MDL correction."),
    _summary("events1", values.count, "Events among the n1 of group 1."),
    _summary("events2", values.count, "Events among the n2 of group 2."),
    _summary("estimate", values.number, "An effect size or a difference."),
    _summary("se", values.positive, "Standard error of the estimate or coefficient."),
    _summary("variance", values.positive, "Sampling variance of the estimate."),
    _summary("ci_low", values.number, "Lower end of the estimate's 95% interval."),
    _summary("ci_high", values.number, "Upper end of the estimate's 95% interval."),
    _choice(
        "metric",
        Group.SUMMARY,
        "The estimate's scale; z is Fisher's.",
        "d g dz change r z log-odds odds-ratio log-rr risk-ratio log-hr hazard-ratio log-ratio "
        "risk-difference logit raw",
        d="cohens-d",
        g="smd hedges-g",
        r="cor",
        dz="d-z",
        z="fisher-z zcor",
        log_odds="logor log-or log-odds-ratio",
        odds_ratio="or",
        change="smcr",
        log_rr="logrr log-risk-ratio",
        risk_ratio="rr relative-risk",
        log_hr="loghr log-hazard-ratio",
        hazard_ratio="hr",
        risk_difference="rd",
        logit="plo",
        raw="md",
    ),
    _summary("lr", values.ratio, "A published ratio for the effect, taken as corrected."),
    _summary("events", values.count, "Events among n, for a single proportion."),
    _summary("coefficient", values.number, "A model's b for a difference of two conditions."),
    _summary("eta_squared", values.r_squared, "η² of an effect between groups."),
    _summary("partial_eta_squared", values.r_squared, "Partial η² of an effect."),
    _summary("effect_df", values.size, "The df of the effect behind an η², if more than 1."),
    _summary("error_df", values.size, "The df of a partial η²'s error, or of error_ss."),
    _summary("error_ss", values.positive, "For two fits of means, the SS within cells."),
    _summary("exact_p", _exact_p, "A two-sided p value, not a bound such as < .05."),
    _summary("mean_pre", values.number, "Mean before, with no control group."),
    _summary("sd_pre", values.positive, "SD before, with no control group."),
    _summary("mean_post", values.number, "Mean after, with no control group."),
    _summary("sd_post", values.positive, "SD after, with no control group."),
    *_each_group("mean_pre#", values.number, "Pretest mean"),
    *_each_group("sd_pre#", values.positive, "Pretest SD"),
    *_each_group("mean_post#", values.number, "Posttest mean"),
    *_each_group("sd_post#", values.positive, "Posttest SD"),
    *_each_group("median#", values.number, "Median"),
    *_each_group("q1_#", values.number, "Lower quartile"),
    *_each_group("q3_#", values.number, "Upper quartile"),
    *_each_group("min#", values.number, "Lowest score"),
    *_each_group("max#", values.number, "Highest score"),
    _table("anova", "A file with an ANOVA table: source, df, SS."),
    _table("data", "A file of participant-level data."),
    _table("model1", "The model without the effect: a formula, terms, weights or a pattern."),
    _table("model2", "The model with the effect."),
    _table("subject", "The column that names the participant."),
    _table("within", 'For wide data, the factor and its columns: "time = pre, post".'),
    _table("where", 'The rows of the data to use: "task = recall; rt < 2000".'),
    _table("missing", 'Codes for a missing value in the data: "score = -99; age = 999".'),
    _table("same", 'Spellings of one level, the right one first: "cue = valid, valid.".'),
    _table("as_is", 'Values of the data that are real, though queried: "age = 99".'),
    _table("sheet", "The sheet of a workbook that holds the table."),
    _table("encoding", "The text's encoding, if it is misread: mac-roman, cp1250, ..."),
    _table("delimiter", "What parts the columns, if it is misread: comma, semicolon, tab, ..."),
    _table("decimal", "The data's decimal mark where it is unclear: point or comma."),
    _table("means", "The condition means, separated by commas."),
    _table("sds", "The conditions' SDs."),
    _table("ns", "The conditions' sizes, or one size for all."),
    _table("mse", "The error mean square, in place of the SDs."),
    _table("conditions", "The conditions' names."),
    _table("contrast", 'Weights for the means or, with data, the sign: "valid - invalid".'),
    _table("fixed_size", "A raw size at which model 2 holds the effect, not fitting it."),
)

FIELDS = {field.name: field for field in _ALL}


def fields_of(*groups: Group) -> list[Field]:
    return [field for field in _ALL if field.group in groups]


STUDY_FIELDS = [field.name for field in fields_of(Group.STUDY)]
# What decides the result that is worked out from a data file, rather than how the file is read.
ANALYSIS = (
    *("model1", "model2", "contrast", "where", "missing", "subject", "within"),
    *("design", "direction", "reverse", "fixed_size"),
)


def refuse_unknown(names: Iterable[str], *groups: Group) -> None:
    """Raise for the first name that is not a field of these groups."""
    known = [field.name for field in fields_of(*groups)]
    for name in names:
        if name not in known:
            raise InputError(f'"{name}" is not a field here.{nearest(name, known)}')


def parse_correction(value: object) -> str:
    return checked("correction", values.choice(tuple(CORRECTIONS), {}), value)


NOUNS = {
    "effects": "effect",
    "studies": "study",
    "samples": "sample",
    "registrations": "registration",
    "results": "result",
}
