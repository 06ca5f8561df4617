"""What a summary form declares. Each has a file in `summaries/` and a line in `catalogue.py`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from evidence.forms import comparison
from evidence.forms.given import Derived, Given
from evidence.forms.sheet import Sheet
from evidence.records.results import Calculation
from evidence.stats.intervals import Interval

ANY_FORM = frozenset({"design", "direction", "reverse", "complexity"})


class Kind(StrEnum):
    """The heading under which a page offers a form."""

    MEANS = "Means"
    TESTS = "Tests"
    COUNTS = "Counts"
    OTHER = "Other"


@dataclass(frozen=True, kw_only=True)
class Form:
    """One way of giving a result. Lists of fields are names from `records.fields`, with spaces."""

    name: str
    kind: Kind = Kind.OTHER
    required: str
    optional: str = ""
    # From rows of input to the stored columns, which `derive.py` lists.
    derive: Callable[[Given], Derived]
    # The working up to the uncorrected ratio; then, where there is a t, that of the effect size.
    explain: Callable[[Sheet], None]
    explain_size: Callable[[Sheet], None] = comparison.explain_size
    # Rows for the import template, by title.
    examples: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    # The fields that a page shows at once, with | between rows; by default, the required ones.
    layout: str = ""
    # What choosing the form on a page already says.
    implies: Mapping[str, str] = field(default_factory=dict)
    # Whether the form is a candidate for these fields and this design.
    suits: Callable[[frozenset[str], str | None], bool] = lambda present, design: True
    # Optional fields that are used only in the absence of certain others.
    used_without: Mapping[str, str] = field(default_factory=dict)
    # What to say, after naming it, when a field is missing or has no use.
    advice: Mapping[str, str] = field(default_factory=dict)
    # Effect sizes that only this form allows.
    extra_sizes: Callable[[Calculation], Mapping[str, Interval]] = lambda result: {}
    # Sentences for a paper's methods, on how the ratio and the effect size were obtained.
    ratio_method: str = ""
    size_method: str = ""
    already_corrected: bool = False

    @property
    def needs(self) -> list[str]:
        return self.required.split()

    @property
    def fields(self) -> frozenset[str]:
        return ANY_FORM.union(self.needs, self.optional.split())

    def uses(self, present: Iterable[str]) -> frozenset[str]:
        """Those of these fields that the form's numbers rest on."""
        own = self.fields.intersection(present)
        return own - {name for name, by in self.used_without.items() if own & set(by.split())}
