"""What was asked of `meta`, checked before the ledger is read."""

import re
from dataclasses import dataclass
from typing import Self

from evidence.analysis.holdings import RAW_COLUMNS
from evidence.errors import InputError
from evidence.records import values
from evidence.records.fields import checked
from evidence.records.filters import COLUMNS, column_of
from evidence.stats.tau2 import METHODS

_METHOD = values.choice(METHODS, {"fixed": "common", "fe": "common", "ee": "common"})
DEFAULT_RHO = 0.6


@dataclass(frozen=True)
class Options:
    method: str
    interval: str
    cluster: str | None
    rho: float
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
        cluster: object,
        rho: object,
        raw: bool,
        moderator: object,
        factor: object,
        together: bool,
        prior_scale: object,
    ) -> Self:
        if knapp_hartung and robust:
            raise InputError("`knapp_hartung` and `robust` each set the intervals: choose one.")
        method = checked("method", _METHOD, method)
        if rho is not None and not robust:
            raise InputError("`rho` is for `robust`. Without that, a sample counts once.")
        if cluster is not None and (knapp_hartung or (method == "common" and not robust)):
            other = "`knapp_hartung`" if knapp_hartung else '`method` "common"'
            raise InputError(
                f"{other} takes the samples to be independent, and `cluster` says that they are "
                "not. For intervals that allow for few clusters, use `robust` with `cluster`."
            )
        moderators = {
            values.name_key(name): (name, option == "factor")
            for option, given in (("moderator", moderator), ("factor", factor))
            for name in (checked(option, _column_name, each) for each in values.several(given))
        }
        if together and len(moderators) < 2:
            raise InputError("`together` needs at least two of `moderator` or `factor`.")
        return cls(
            method=method,
            interval="robust" if robust else "knapp-hartung" if knapp_hartung else "wald",
            cluster=None if cluster is None else checked("cluster", _column_name, cluster),
            rho=DEFAULT_RHO if rho is None else checked("rho", _rho, rho),
            raw=raw,
            moderators=dict(moderators.values()),
            together=together,
            prior_scales=tuple(
                checked("prior_scale", _scale, x) for x in values.several(prior_scale)
            ),
        )

    @property
    def robust(self) -> bool:
        return self.interval == "robust"

    @property
    def top_level(self) -> str:
        """What the model takes to be independent."""
        return "cluster" if self.cluster else "sample"

    @property
    def columns(self) -> list[str]:
        """What the analysis reads beyond what every report does."""
        names = [name for text in self.moderators for name in (text, *crossed(text))]
        names += filter(None, [self.cluster])
        return ["preregistered", *map(column_of, names), *(RAW_COLUMNS * self.raw)]


def crossed(text: str) -> list[str]:
    """The moderators of an interaction such as "dose * age", or else the one moderator."""
    parts = [part.strip() for part in re.split("[*×]", text)]
    return list(map(_column_name, parts)) if all(parts) else [text]


def _column_name(value: object) -> str:
    name = values.name(value)
    return name.casefold() if name.casefold() in COLUMNS else name


def _scale(value: object) -> float:
    if not 0.001 <= (scale := values.number(value)) <= 1000:
        raise ValueError("must lie between 0.001 and 1000")
    return scale


def _rho(value: object) -> float:
    if not 0 <= (rho := values.number(value)) <= 0.99:
        raise ValueError("must lie between 0 and 0.99")
    return rho
