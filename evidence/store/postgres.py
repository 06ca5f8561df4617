"""A ledger in a PostgreSQL database. No password leaves this module."""

import os
import re
import weakref
from pathlib import Path
from urllib.parse import unquote

import sqlalchemy as sa

from evidence.errors import LedgerError
from evidence.store.backend import LOCK_WAIT_SECONDS, Backend, Purpose
from evidence.store.schema import TABLES

# The advisory lock that writers queue for: "evidence" in ASCII.
_WRITERS_LOCK = 0x65766964656E6365
_CONNECT_SECONDS = "15"
_UNREADABLE = (
    "That PostgreSQL address cannot be read. Write it as postgresql://USER:PASSWORD@HOST:PORT/"
    "DATABASE, with %40 for any other @, or leave the password to PGPASSWORD or ~/.pgpass."
)
# A list of servers, or a socket's folder with its slashes as %2F. libpq reads both.
_SERVERS = re.compile(r"([^/]*//(?:[^@]*@)?+)([^/?]*[,%][^/?]*)(.*)", re.DOTALL)
_SERVER = re.compile(r"(?:\[([^]]*)\]|([^:]*))(?::(\d*))?")
_REMEDIES = {
    "25006": "It is read-only, so nothing was changed.",
    "42501": "Nothing was changed. Ask the database's owner for the right.",
    "53100": "Its disk is full, so nothing was changed.",
    "55P03": "Another writer has kept it locked for too long, so nothing was changed.",
}


class PostgresServer(Backend):
    def __init__(self, address: str) -> None:
        url, servers = _parse(address)
        secret = [name for name in url.query if "password" in name.casefold()]
        shown = sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        # After a password with a bare "&" in it, any parameter could be a part of that password.
        self.name = str(shown if secret else shown.set(query=url.query))
        self.name = re.sub(r"//([^/@]*@)?", lambda start: start[0] + servers, self.name, count=1)
        self._servers = _hosts_and_ports(servers)
        self.path = Path(re.sub(r"\W", "_", url.database or "postgresql")).absolute()
        self._password = url.password
        self._has_secret_parameter = bool(secret)
        try:
            import psycopg
        except ImportError:
            raise LedgerError(
                'PostgreSQL needs an extra: pip install "evidence-ledger[postgres]".'
            ) from None
        self._driver_error = psycopg.Error
        settings = {"connect_timeout": _CONNECT_SECONDS, **url.query, "client_encoding": "utf8"}
        self._url = url.set(drivername="postgresql+psycopg", query=settings)
        self._engines: dict[int, sa.Engine] = {}
        weakref.finalize(self, _disconnect, self._engines)

    def fingerprint(self, connection: sa.Connection) -> bytes | None:
        sums = (f"(SELECT sum(hashtextextended({name}::text, 0)) FROM {name})" for name in TABLES)
        return repr([*connection.exec_driver_sql(f"SELECT {', '.join(sums)}").one()]).encode()

    def _connect(self, purpose: Purpose) -> sa.Connection:
        # Logging in costs more than most queries, so a connection is kept: one for each process.
        if os.getpid() not in self._engines:
            try:
                self._engines[os.getpid()] = sa.create_engine(
                    self._url,
                    isolation_level="AUTOCOMMIT",
                    pool_size=1,
                    max_overflow=-1,
                    pool_pre_ping=True,
                    use_native_hstore=False,
                    # Poolers cannot follow prepared statements.
                    connect_args={"prepare_threshold": None, **self._servers},
                )
            except sa.exc.ArgumentError:
                raise LedgerError(_UNREADABLE) from None
        return self._engines[os.getpid()].connect()

    def _begin(self, connection: sa.Connection, purpose: Purpose) -> None:
        # A writer must see what was committed while it queued, so it cannot take a snapshot.
        level = "REPEATABLE READ READ ONLY" if purpose == "read" else "READ COMMITTED"
        connection.exec_driver_sql(
            f"BEGIN ISOLATION LEVEL {level}; SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'; "
            # The first keeps every digit of a number; compiling a query costs more than it saves.
            "SET LOCAL extra_float_digits = 3; SET LOCAL jit = off"
        )
        if purpose != "read":
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")

    def _explain(self, error: BaseException) -> str:
        said = " ".join(str(error).partition("\n")[0].split()).rstrip(".")
        if self._has_secret_parameter and "invalid connection option" in said:
            return _UNREADABLE
        if self._password:
            said = re.sub(rf"(?<!\w){re.escape(self._password)}(?!\w)", "***", said)
        remedy = _REMEDIES.get(getattr(error, "sqlstate", None) or "", "")
        return f"Cannot use {self.name}: {said}. {remedy}".rstrip()


def _disconnect(engines: dict[int, sa.Engine]) -> None:
    if engine := engines.get(os.getpid()):
        engine.dispose()


def _hosts_and_ports(servers: str) -> dict[str, str]:
    if not servers:
        return {}
    found = [each for server in servers.split(",") if (each := _SERVER.fullmatch(server))]
    if len(found) <= servers.count(","):
        raise LedgerError(_UNREADABLE)
    hosts = {"host": ",".join(unquote(each[1] or each[2] or "") for each in found)}
    ports = [each[3] or "" for each in found]
    return {**hosts, "port": ",".join(ports)} if any(ports) else hosts


def _parse(address: str) -> tuple[sa.URL, str]:
    """The address, and apart from it any servers that SQLAlchemy could not read.

    Refuses, without quoting it, any address in which a password could pass for another part.
    """
    parts = _SERVERS.fullmatch(address)
    servers = parts[2] if parts else ""
    try:
        url = sa.make_url(parts[1] + parts[3] if parts else address)
    except (sa.exc.ArgumentError, ValueError):
        raise LedgerError(_UNREADABLE) from None
    visible = "".join(filter(None, (url.username, url.host, servers, url.database)))
    if address.count("@") > 1 or "password=" in visible.casefold() or "@" in (url.database or ""):
        raise LedgerError(_UNREADABLE)
    if re.search(r"\?.*password=.*@", address, re.IGNORECASE):
        raise LedgerError(_UNREADABLE)
    return url, servers
