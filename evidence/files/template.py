"""An empty workbook to fill in."""

from typing import Any

from evidence.files.writers import to_xlsx
from evidence.records.fields import Group, fields_of

RESULTS, EXAMPLES = "Results", "Examples"

_GROUPS = {"n1": 20, "mean1": 21.2, "sd1": 3.7, "n2": 20, "mean2": 20.0, "sd2": 3.6}
_EXAMPLES: dict[str, dict[str, Any]] = {
    "Two groups": {"date": 2019, "role": "original", "preregistered": "no", **_GROUPS},
    "Paired means": {"design": "within", "n": 24, "mean1": 5.4, "sd1": 1.1}
    | {"mean2": 5.0, "sd2": 1.2, "r": 0.6},
    "One sample": {"n": 50, "mean": 53.1, "sd": 12.0, "null": 50},
    "Reported t": {"stat": "t(38) = 1.04", "design": "between"},
    "Reported F": {"stat": "F(1, 36) = 7.97", "design": "within", "direction": "positive"},
    "Correlation": {"r": 0.27, "n": 72},
    "Two fits": {"sse1": 574.2, "sse2": 470.1, "k1": 4, "k2": 5, "n": 40},
    "Two R²": {"rsq1": 0.10, "rsq2": 0.25, "k1": 3, "k2": 4, "n": 60},
    "Counts": {"events1": 30, "n1": 80, "events2": 18, "n2": 78},
    "Estimate": {"estimate": 0.31, "se": 0.14, "metric": "g"},
    "Published ratio": {"lr": 14.7},
}


def template() -> bytes:
    """A sheet with the headers, one with an example of each form, and one on what fields mean."""
    fields = fields_of(Group.NAME, Group.STUDY, Group.RESULT, Group.SUMMARY)
    rows = [{"effect": "example", "study": form, **row} for form, row in _EXAMPLES.items()]
    return to_xlsx(
        {
            RESULTS: {field.name: [] for field in fields},
            EXAMPLES: {field.name: [row.get(field.name) for row in rows] for field in fields},
            "Fields": {
                "column": [field.name for field in fields],
                "meaning": [field.help for field in fields],
                "choices": [", ".join(field.choices) or None for field in fields],
            },
        }
    )
