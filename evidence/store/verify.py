"""Whether a ledger still holds what was written: its file's structure, and every entry's hash."""

from collections import deque

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store import chain, integrity, schema
from evidence.store.backend import DAMAGED, Backend
from evidence.store.snapshot import Snapshot

# Up to this many results, every read and write verifies the whole ledger.
ALWAYS_VERIFIED = 2_000

# Fingerprints of what this process has found sound, so that it verifies the same bytes only once.
_sound: deque[bytes] = deque(maxlen=16)


def if_small(backend: Backend, snapshot: Snapshot) -> bool:
    """Like `whole`, unless the ledger is too large for that. Says whether it was done."""
    if not _is_small(snapshot):
        return False
    fingerprint = backend.fingerprint(snapshot.connection)
    if fingerprint not in _sound and whole(backend.name, snapshot) and fingerprint:
        _sound.append(fingerprint)
    return True


def vouch_for(backend: Backend, snapshot: Snapshot) -> None:
    """Take as sound a verified ledger to which only this transaction has added."""
    if _is_small(snapshot) and (fingerprint := backend.fingerprint(snapshot.connection)):
        _sound.append(fingerprint)


def whole(name: str, snapshot: Snapshot) -> bool:
    """Refuse a ledger that is damaged at or before the snapshot. False if it is only later on."""
    if integrity.damage(snapshot.connection):
        raise LedgerError(DAMAGED.format(name=name))
    latest = snapshot.at(snapshot.last_entry)
    broken = next((number for number, _ in chain.breaks(latest)), None)
    if broken is None and not integrity.dangling(snapshot.connection):
        return True
    if broken and broken > snapshot.entry:
        return False
    rescue = " Reading as of an earlier entry still works." * ((broken or 0) > 1)
    raise LedgerError(
        f"{name} is damaged or was changed by another program{f' at entry {broken}' * bool(broken)}"
        f", and was left as it is.{rescue} Keep it, and go back to your latest backup; evidence "
        "check says where the faults are."
    ) from None


def _is_small(snapshot: Snapshot) -> bool:
    # Counted, because the highest id is itself a stored value that damage could raise.
    beyond = sa.select(schema.results.c.id).distinct().order_by("id").offset(ALWAYS_VERIFIED)
    return snapshot.connection.execute(beyond.limit(1)).first() is None
