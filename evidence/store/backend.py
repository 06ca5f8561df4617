"""What the store needs from each kind of database."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store import integrity

# Writers queue for as long as the largest import could hold the lock.
LOCK_WAIT_SECONDS = 600

Purpose = Literal["read", "write", "migrate"]

DAMAGED = (
    "{name} is damaged, and was left as it is. Keep the file, and go back to your latest backup."
)


class Backend(ABC):
    name: str  # never holds a password
    path: Path  # backups are named after this, and put beside it
    _driver_error: type[Exception]

    @contextmanager
    def transaction(self, purpose: Purpose) -> Iterator[sa.Connection]:
        """A connection of its own, committed if the block ends well. Writers take turns."""
        try:
            # Closing the connection rolls back whatever was not committed.
            with self._connect(purpose) as connection:
                connection.begin()  # or Alembic would take the transaction for its own, and commit
                self._begin(connection, purpose)
                yield connection
                if purpose == "migrate" and (faults := integrity.dangling(connection)):
                    raise LedgerError(f"{self.name} was left as it was. {faults[0]}")
                connection.exec_driver_sql("COMMIT")
            return
        except (sa.exc.DBAPIError, self._driver_error) as error:
            message = self._explain(getattr(error, "orig", error))
        # Raised out here, so that no traceback carries the driver's own account of the connection.
        raise LedgerError(message)

    def is_there(self) -> bool:
        """Whether there is anything to connect to."""
        return True

    def make_room(self) -> None:  # noqa: B027 (a server's database is made by its administrator)
        """Make the empty database, if that is ours to do."""

    @abstractmethod
    def fingerprint(self, connection: sa.Connection) -> bytes | None:
        """A quick digest of all that the connection sees, if one can be had."""

    @abstractmethod
    def _connect(self, purpose: Purpose) -> sa.Connection:
        """In the driver's autocommit mode, so that only `_begin` starts a transaction."""

    @abstractmethod
    def _begin(self, connection: sa.Connection, purpose: Purpose) -> None: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> str: ...
