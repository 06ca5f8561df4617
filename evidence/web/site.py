"""What all requests to one server share."""

import hashlib
import secrets
import threading
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from flask import abort, current_app, g, request, session

from evidence.errors import InputError
from evidence.ledger import Ledger
from evidence.web.settings import Settings

T = TypeVar("T")


class Shelf(Generic[T]):
    """Holds things from one request to the next, and drops the oldest beyond its capacity."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._items: dict[str, tuple[T, int]] = {}
        self._lock = threading.Lock()

    def put(self, item: T, size: int = 1, key: str | None = None) -> str:
        """The item's key, which cannot be guessed."""
        key = key or secrets.token_urlsafe(16)
        with self._lock:
            while self._items and size + sum(s for _, s in self._items.values()) > self._capacity:
                del self._items[next(iter(self._items))]
            self._items[key] = (item, size)
        return key

    def get(self, key: str) -> T | None:
        return self._items.get(key, (None,))[0]

    def drop(self, key: str) -> None:
        with self._lock:
            self._items.pop(key, None)


@dataclass(frozen=True)
class Site:
    """`run` tells this start of the server from any other. `visits` are those signed in."""

    settings: Settings
    ledger: Ledger = field(repr=False)
    run: str = field(default_factory=lambda: secrets.token_hex(4))
    visits: Shelf[bool] = field(default_factory=lambda: Shelf(5000), repr=False)


def site() -> Site:
    found: Site = current_app.extensions["evidence"]
    return found


def reader() -> Ledger:
    """The ledger, which refuses to write: that is for `writer`."""
    return site().ledger


def refuse_if_read_only() -> None:
    if site().settings.read_only:
        abort(403, "These pages are read-only: the ledger cannot be changed here.")


def writer() -> Ledger:
    """The ledger, writing in the name that the form gives, and from the entry that it saw."""
    refuse_if_read_only()
    author = request.form.get("author", "").strip()
    # Without a password the visitor is at the server's own keyboard, and its login name serves.
    if not author and site().settings.password:
        raise InputError("`author` is missing: the history says who made each entry.")
    session["author"] = author[:200]
    return Ledger(site().settings.db, author=author).having_seen(seen(), key=form_key())


def seen() -> int:
    """The entry that the form was filled in from, which it carries until it is saved."""
    if "seen" not in g:
        g.seen = reader().provenance(as_of=request.form.get("seen") or None).entry
    return int(g.seen)


def look_again() -> None:
    """Call this before making a preview of the ledger as it is now, on a form that was sent."""
    g.seen = reader().provenance().entry


def form_key() -> str | None:
    """What is the same when one form is sent twice, and differs for any other form or text."""
    if not request.form.get("once"):
        return None
    sent = sorted(pair for pair in request.form.items(multi=True) if pair[0] != "token")
    return hashlib.sha256(repr((request.full_path, sent)).encode()).hexdigest()[:32]


def as_of() -> str | None:
    return request.args.get("as_of", "").strip() or None
