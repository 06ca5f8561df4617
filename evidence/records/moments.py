"""What `as_of` and `since` take: an entry's number, a day or a moment."""

import re
from datetime import UTC, date, datetime, time, timedelta

from evidence.errors import InputError


def entry_or_end(given: int | str | date) -> int | datetime:
    """The entry's number or, in UTC, when the day or moment ends. With no offset it is local."""
    if isinstance(given, datetime):
        given = given.isoformat(timespec="microseconds")
    written = str(given).strip().removeprefix("#")
    if re.fullmatch(r"\d{1,18}", written):
        return int(written)
    try:
        if len(written) <= len("2026-12-31"):
            end = datetime.combine(date.fromisoformat(written) + timedelta(days=1), time())
        else:
            end = datetime.fromisoformat(written) + _last_digit(written)
        return end.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f'"{written[:60]}" is not an entry number, a day (2026-12-31) or a moment '
            "(2026-12-31T14:30)."
        ) from None


def _last_digit(moment: str) -> timedelta:
    """How long a moment lasts: 14:30 takes in 14:30:59, as a day takes in its evening."""
    clock = re.split("[-+Z]", moment[len("2026-12-31T") :])[0].strip().replace(":", "")
    seconds = {len("14"): 3600, len("1430"): 60, len("143059"): 1}
    return timedelta(seconds=seconds.get(len(clock), 1e-6))
