"""A result in columns of no known name, recognised by how their headers go together."""

from evidence.files.results.names import ERROR_WORDS, ESTIMATES, key, understood, words

_SIZE_WORDS = ("es", "yi", "estimate", "est")
_PLAIN_SIZES = ("b", "beta", "coef", "slope", "md", "diff", "difference", "meandifference", "est")


def find_result(header: list[str]) -> dict[str, int]:
    """The columns of the one result that a table has; nothing if it has none, or several."""
    keys = list(map(key, header))
    found = [
        _roles(size, role, error, rest)
        for error, name in enumerate(keys)
        for role, marks in ERROR_WORDS.items()
        for rest in _without(name, words(header[error]), marks)
        for size, other in enumerate(keys)
        if (rest == other != "" or rest in _without(other, words(header[size]), _SIZE_WORDS))
        or (not rest and other in _PLAIN_SIZES)
        # A mean with its SE may be that of one condition.
        if not {"mean", "m", "age"}.intersection(words(header[size])) or other in _PLAIN_SIZES
    ]
    if not found:
        counts, totals = (
            [at for at, name in enumerate(keys) if name in names]
            for names in (("cases", "event"), ("n", "total"))
        )
        found = [{"events": count, "n": total} for count in counts for total in totals]
        # Beside controls, cases are a group of people.
        found *= not any(name.startswith("control") for name in keys)
    return found[0] if len(found) == 1 else {}


def _without(name: str, parts: list[str], marks: tuple[str, ...]) -> set[str]:
    """What is left of a header that starts or ends with one of these words."""
    first, last = parts[:1], parts[-1:]
    return {name.removeprefix(word) for word in first if word in marks} | {
        name.removesuffix(word) for word in last if word in marks
    }


def _roles(size: int, role: str, error: int, label: str) -> dict[str, int]:
    """In `es.z` and `vi.z` the label gives the metric."""
    metric = understood("metric", label) if label else None
    for named in (name for name, own in ESTIMATES.items() if own == metric):
        return {named: size, f"{named}_{'se' if role == 'se' else 'var'}": error}
    return {"estimate": size, role: error}
