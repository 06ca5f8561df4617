"""The names under which columns are recognised."""

import re
import unicodedata

from evidence.errors import InputError
from evidence.records.fields import FIELDS, Group, fields_of

FIELD_NAMES = [
    each.name for each in fields_of(Group.NAME, Group.STUDY, Group.RESULT, Group.SUMMARY)
]
MODERATOR = "moderator:"  # a header that starts so is never taken for a field
COMPUTED = "computed_"  # an export's derived columns, which an import works out again

ESTIMATES = {
    "g": "g",
    "d": "d",
    "dz": "dz",
    "log_odds": "log-odds",
    "fisher_z": "z",
    "odds_ratio": "odds-ratio",
    "log_rr": "log-rr",
    "risk_ratio": "risk-ratio",
    "log_hr": "log-hr",
    "hazard_ratio": "hazard-ratio",
}
"""Columns whose name gives the metric. Each may have its own `_se` or `_var` column."""

CARRYING = frozenset(
    {"mean1", "mean", "mean_pre", "mean_pre1", "median1", "r", "stat", "t", "f", "exact_p", "lr"}
    | {"events1", "events", "sse1", "rsq1", "coefficient", "eta_squared", "partial_eta_squared"}
    | {"estimate", *ESTIMATES}
)
"""A table with none of these roles holds no results."""

# What an export carries besides the fields.
EFFECT_DETAILS = tuple(
    f"effect_{name}"
    for name in (
        "description",
        "positive",
        "smallest",
        "smallest_d",
        "unit",
        "counts_as",
        "unselected",
    )
)
RESULT_DETAILS = ("table_summary", "result_state")

# Each role's other names in metafor, R meta, RevMan Web, CMA and everyday use, the best first.
# Case, spaces and punctuation do not count.
_OTHER_NAMES = {
    "effect": "effect_name",
    "study": "study_label studlab slab study_id site author authors first_author experiment paper"
    " article",
    "sample": "sample_id sample_name",
    "outcome": "outcome_name measure_name dv",
    "date": "study_date year publication_year pub_year year_of_study",
    "lab": "laboratory",
    "citation": "reference full_ref",
    "preregistered": "prereg",
    "role": "study_type",
    "notes": "note comment comments",
    "n1": "n1i n.e experimental_n",
    "mean1": "m1 m1i mean.e experimental_mean",
    "sd1": "sd1i sd.e experimental_sd",
    "n2": "n2i n.c control_n",
    "mean2": "m2 m2i mean.c control_mean",
    "sd2": "sd2i sd.c control_sd",
    "n": "ni sample_size total_n n_total",
    "mean": "mi m",
    "sd": "sdi",
    "null": "chance chance_level test_value",
    "r": "ri cor corr correlation correlation_r pearson_r",
    "stat": "statistic test_statistic",
    "events1": "event1 event.e ai tpos experimental_cases",
    "events2": "event2 event.c cpos control_cases",
    "events": "xi",
    "nonevents1": "bi tneg",
    "nonevents2": "di cneg",
    "estimate": "yi TE effect_size es effect_estimate",
    "se": "sei seTE std_err std_error standard_error",
    "variance": "vi var",
    "ci_low": "ci.lb ci_lower lower lower_ci lower_limit ci_start ci_ll 95%_ci_lower"
    " lower_95%_ci 95%_lower lower_95%",
    "ci_high": "ci.ub ci_upper upper upper_ci upper_limit ci_end ci_ul 95%_ci_upper"
    " upper_95%_ci 95%_upper upper_95%",
    "metric": "sm es_type effect_size_type es_metric effect_measure measure",
    "design": "design_type study_design",
    "t": "ti t_value t_stat",
    "f": "f_value",
    "df": "",
    "df1": "",
    "df2": "",
    "d": "cohens_d cohen_d std_diff_in_means",
    "g": "hedges_g hedgess_g smd",
    "dz": "",
    "log_odds": "log_or log_odds_ratio ln_or",
    "fisher_z": "fishers_z fis",
    "odds_ratio": "or",
    "log_rr": "ln_rr",
    "risk_ratio": "rr relative_risk",
    "log_hr": "ln_hr",
    "hazard_ratio": "hr",
    **{f"{name}_{error}": "" for name in ESTIMATES for error in ("se", "var")},
    **dict.fromkeys(EFFECT_DETAILS + RESULT_DETAILS, ""),
}
ROLES = list(dict.fromkeys([*FIELD_NAMES, *_OTHER_NAMES]))


def key(header: str) -> str:
    """What the spellings of one header have in common. |r| is not r, nor d' d, nor "% n" n."""
    plain = unicodedata.normalize("NFKC", header).casefold().strip()
    return re.sub(r"[^\w|%]+|_", "", re.sub(r"^d['’′]$", "dprime", plain))


def words(header: str) -> list[str]:
    """The words of a header in lower case, whether spaces, marks or capitals part them."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:200]).casefold())


NAMES = {
    role: [key(name) for name in (role, *_OTHER_NAMES.get(role, "").split())] for role in ROLES
}
# Beside "Study name", a column called "Study" holds a serial number.
NAMES["study"].insert(0, "studyname")
ERROR_WORDS = {"se": ("se", "sei"), "variance": ("var", "v", "vi", "variance")}
# An estimate's error has the estimate's name in any of its spellings, as in `selnHR`.
for _role, _metric in ESTIMATES.items():
    for _suffix, _words in zip(("se", "var"), ERROR_WORDS.values(), strict=True):
        NAMES[f"{_role}_{_suffix}"] += [
            joined
            for name in NAMES[_role][: 1 if _metric.endswith("-ratio") else None]
            for word in _words
            for joined in (word + name, name + word)
        ]
KNOWN = frozenset(name for names in NAMES.values() for name in names)


# Values of metafor's `measure`, R meta's `sm` and FReD's types that are not the field's own.
_MEASURES = {
    **dict.fromkeys(("rom", "irr"), "log-ratio"),
    **dict.fromkeys(("smdh", "hedgesg"), "g"),
    "peto": "log-odds",
    "smcc": "dz",
    "mc": "raw",
    "cohensd": "d",
}


def read_choice(role: str, text: str) -> object:
    """A word from a field's list, however it was typed. "Not published" is a `published` of no."""
    bare = key(text)
    if "yes" in FIELDS[role].choices and re.fullmatch(f"(?:not|non|un)?{key(role)}", bare):
        return bare == key(role)
    return FIELDS[role].parse(_MEASURES.get(bare, text) if role == "metric" else text)


def understood(role: str, text: str) -> object:
    """`read_choice`, or None for a word that is not on the list."""
    try:
        return read_choice(role, text)
    except InputError:
        return None


def moderator_header(name: str) -> str:
    """The header under which a moderator is exported, so that it comes back as one."""
    clashes = key(name) in KNOWN or name.casefold().startswith((MODERATOR, COMPUTED))
    return f"{MODERATOR} {name}" if clashes else name
