"""The hash that chains each entry, with its rows, to the one before."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa

from evidence.records.base import Columns
from evidence.store.schema import TABLES

_ENTRY_FIELDS = ("id", "uid", "at", "author", "action", "reason")


def entry_hash(previous: str, entry: Mapping[str, Any], rows: Mapping[str, Columns]) -> str:
    """SHA-256 of an entry and of its rows by table, each table in key order.

    Every ledger depends on this encoding, so it never changes. It passes over empty columns,
    which lets a later revision add one.
    """
    digest = hashlib.sha256(json.dumps([previous, *(entry[f] for f in _ENTRY_FIELDS)]).encode())
    for table in sorted(rows):
        for name, values in sorted(rows[table].items()):
            if values.count(None) < len(values):
                digest.update(f"{table}.{name}:{len(values)}:".encode())
                is_text = isinstance(TABLES[table].c[name].type, sa.Text)
                digest.update(json.dumps(values).encode() if is_text else _number_bytes(values))
    return digest.hexdigest()


def _number_bytes(values: list[Any]) -> bytes:
    # No stored number is infinite, so infinity can stand for empty. SQLite keeps -0.0 as 0.0.
    numbers = np.array(values, dtype=np.float64)
    return np.where(np.isnan(numbers), np.inf, numbers + 0.0).astype("<f8").tobytes()
