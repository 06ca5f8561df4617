"""What all requests to one server share."""

import secrets
import threading
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from flask import abort, current_app, request, session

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

    def put(self, item: T, size: int = 1) -> str:
        """The item's key, which cannot be guessed."""
        key = secrets.token_urlsafe(16)
        with self._lock:
            while self._items and size + sum(s for _, s in self._items.values()) > self._capacity:
                del self._items[next(iter(self._items))]
            self._items[key] = (item, size)
        return key

    def get(self, key: str) -> T | None:
        return self._items.get(key, (None,))[0]


@dataclass(frozen=True)
class Site:
    settings: Settings
    ledger: Ledger = field(repr=False)


def site() -> Site:
    found: Site = current_app.extensions["evidence"]
    return found


def reader() -> Ledger:
    return site().ledger


def refuse_if_read_only() -> None:
    if site().settings.read_only:
        abort(403, "These pages are read-only: the ledger cannot be changed here.")


def writer() -> Ledger:
    """The ledger, writing in the name that the form gives."""
    refuse_if_read_only()
    author = request.form.get("author", "").strip()
    # Without a password the visitor is at the server's own keyboard, and its login name serves.
    if not author and site().settings.password:
        raise InputError("`author` is missing: the history says who made each entry.")
    session["author"] = author[:200]
    return Ledger(site().settings.db, author=author)


def as_of() -> str | None:
    return request.args.get("as_of", "").strip() or None
