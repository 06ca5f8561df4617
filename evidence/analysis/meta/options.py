"""What was asked of `meta`, checked before the ledger is read."""

from dataclasses import dataclass
from typing import Self

from evidence.analysis.holdings import RAW_COLUMNS
from evidence.errors import InputError
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import COLUMNS, column_of
from evidence.stats.tau2 import METHODS

_METHOD = values.choice(METHODS, {"fixed": "common", "fe": "common", "ee": "common"})


@dataclass(frozen=True)
class Options:
    method: str
    interval: str
    raw: bool
    moderators: dict[str, bool]  # each name, with whether its numbers are labels
    together: bool
    prior_scales: tuple[float, ...]

    @classmethod
    def parse(
        cls,
        method: str,
        knapp_hartung: bool,
        robust: bool,
        raw: bool,
        moderator: object,
        factor: object,
        together: bool,
        prior_scale: object,
    ) -> Self:
        if knapp_hartung and robust:
            raise InputError("`knapp_hartung` and `robust` each set the intervals: choose one.")
        moderators = {
            values.name_key(name): (name, option == "factor")
            for option, given in (("moderator", moderator), ("factor", factor))
            for name in (checked(option, _column_name, each) for each in values.several(given))
        }
        if together and len(moderators) < 2:
            raise InputError("`together` needs at least two of `moderator` or `factor`.")
        return cls(
            method=checked("method", _METHOD, method),
            interval="robust" if robust else "knapp-hartung" if knapp_hartung else "wald",
            raw=raw,
            moderators=dict(moderators.values()),
            together=together,
            prior_scales=tuple(
                checked("prior_scale", _scale, x) for x in values.several(prior_scale)
            ),
        )

    @property
    def columns(self) -> list[str]:
        """What the analysis reads beyond what every report does."""
        return ["preregistered", *map(column_of, self.moderators), *(RAW_COLUMNS * self.raw)]


def _column_name(value: object) -> str:
    name = values.name(value)
    return name.casefold() if name.casefold() in COLUMNS else name


def _scale(value: object) -> float:
    if not 0.001 <= (scale := values.number(value)) <= 1000:
        raise ValueError("must lie between 0.001 and 1000")
    return scale
