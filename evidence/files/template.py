"""An empty workbook to fill in."""

from collections.abc import Mapping

from evidence.files.writers import to_xlsx
from evidence.records.fields import Group, fields_of

RESULTS, EXAMPLES = "Results", "Examples"


def template(examples: Mapping[str, Mapping[str, object]]) -> bytes:
    """A sheet with the headers, one with an example of each form, and one on what fields mean."""
    fields = fields_of(Group.NAME, Group.STUDY, Group.RESULT, Group.SUMMARY)
    rows = [{"effect": "example", "study": form, **row} for form, row in examples.items()]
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
