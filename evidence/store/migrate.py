"""Making the schema and bringing it up to date. The Alembic revisions are the only way."""

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.records.resources import shipped_folder

# In order. Listed here so that opening a current ledger need not import Alembic.
REVISIONS = ("0001",)


def stored_revision(connection: sa.Connection, name: str) -> str | None:
    """The ledger's revision, or None for an empty database. Anything else is refused."""
    tables = set(sa.inspect(connection).get_table_names())
    if not tables:
        return None
    if not {"alembic_version", "entries", "effects"} <= tables:
        raise LedgerError(f"{name} is a database, but not an evidence ledger. Check `db`.")
    revision: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if revision not in REVISIONS:
        raise LedgerError(
            f"{name} was written by a newer version of evidence (format {revision}; this "
            f"version reads up to {REVISIONS[-1]}). Upgrade evidence to open it."
        )
    return revision


def upgrade(connection: sa.Connection) -> None:
    """Run the missing revisions inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped_folder("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
