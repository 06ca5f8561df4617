"""Making the schema and bringing it up to date. The Alembic revisions are the only way."""

import threading

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.records.resources import shipped_folder

# In order. Listed here so that opening a current ledger need not import Alembic.
REVISIONS: tuple[str, ...] = ("0001", "0002")

# Alembic keeps the running migration in a global.
_ONE_AT_A_TIME = threading.Lock()


def stored_revision(connection: sa.Connection, name: str) -> str | None:
    """The ledger's revision, or None for an empty database. Anything else is refused."""
    tables = set(sa.inspect(connection).get_table_names())
    if not tables:
        return None
    revision = None
    if {"alembic_version", "entries", "effects"} <= tables:
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if not (isinstance(revision, str) and revision.isdecimal()):
        raise LedgerError(
            f"{name} is a database, but not an evidence ledger, and was left as it is. A ledger "
            "needs a file or a database of its own."
        )
    if revision not in REVISIONS:
        raise LedgerError(
            f"{name} was written by a newer version of evidence (format {revision}; this version "
            f"reads up to {REVISIONS[-1]}), and was left as it is. To open it: "
            "pip install --upgrade evidence-ledger"
        )
    return revision


def is_older(revision: str) -> bool:
    return revision != REVISIONS[-1]


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    """Run the missing revisions inside the caller's transaction."""
    with _ONE_AT_A_TIME:
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        folder = str(shipped_folder("migrations"))
        config.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(config, revision)
