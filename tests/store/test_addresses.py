"""Naming a ledger, keeping passwords out of everything, and copying between databases."""

import os
import socket
import sqlite3
import traceback
from contextlib import closing
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

import pytest
import sqlalchemy as sa

from evidence import EvidenceError, Ledger, LedgerError
from evidence.store import schema, sqlite
from evidence.store.database import Database
from tests.store.tools import LEDGERS, MEANS, figures, sql

SECRET = "hunter2"


@pytest.fixture
def closed_port():
    """A loopback port of our own, on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def all_that_shows(error):
    chain = [error]
    while following := chain[-1].__cause__ or (
        not chain[-1].__suppress_context__ and chain[-1].__context__
    ):
        chain.append(following)
    return "".join([*traceback.format_exception(error), *map(repr, chain)])


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://owner:{secret}@{host}/lab",
        "postgres://owner:{secret}@{host}/lab",
        "postgresql+psycopg2://owner:{secret}@{host}/lab?sslmode=require",
        "postgresql://owner:a/b?c#{secret}@{host}/lab",
        "postgresql://owner:a%40{secret}@{host}/lab",
        "postgresql://owner@{host}/lab?password={secret}",
        "postgresql://owner@{host}/lab?password=a&{secret}=b",
        "postgresql://owner@{host}/lab?sslpassword={secret}",
        "postgresql://owner:{secret}@{host},{host}/lab",
        "postgresql://owner:a,b/{secret}@{host},{host}/lab",
        # These are refused as they are read.
        "postgresql://owner:a@{secret}@{host}/lab",
        "postgresql://{host}/lab?password=a@{secret}",
        "postgresql://{host}/lab&password={secret}",
        "postgresql://owner:{secret}/lab",
        "postgresql://owner:{secret},a/lab",
        "postgresql:/owner:{secret}@{host}/lab",
        "mysql://owner:{secret}@{host}/lab",
        "postgersql://owner:{secret}@{host}/lab",
        "owner:{secret}@{host}/lab",
        "dbname=lab password={secret}",
    ],
)
def test_no_message_holds_the_password(address, closed_port, run, sample):
    address = address.format(secret=SECRET, host=f"127.0.0.1:{closed_port}")
    for use in (lambda: Ledger(address).init(), lambda: sample.backup(address)):
        with pytest.raises(EvidenceError) as caught:
            use()
        assert SECRET not in all_that_shows(caught.value)
    for command in ("report --db", "merge", "copy"):
        assert SECRET not in run.error(command, address)
    assert os.listdir() == ["evidence.db"]  # noqa: PTH208


@pytest.mark.parametrize(
    "line", ["", "report", "report typeface", "copy lab.db", "import", "retract --reason r"]
)
@pytest.mark.parametrize("form", ["owner:{}@127.0.0.1:{}/lab", "127.0.0.1:{1}/lab?password={0}"])
def test_an_address_in_the_wrong_place_is_quoted_without_its_password(
    line, form, closed_port, sample, run
):
    said = run.error(line, f"postgresql://{form.format(SECRET, closed_port)}")
    assert "***" in said
    assert SECRET not in said


def test_no_output_holds_the_password(new_postgres, run, sample):
    address = new_postgres()
    if not (password := sa.make_url(address).password):
        pytest.skip("the test server has no password")
    said = [run("copy", address), repr(Ledger(address)), Ledger(address).location]
    said += [run("log e --study s --lr 2 --db", address), run("merge", address, "--reason", "r")]
    for command in ("init", "check", "backup", "report", "history"):
        said += [run(f"{command} --db", address), run(f"{command} --json --db", address)]
    said += [run("history"), run("history --json"), run.error("copy", address)]
    said += [run.error("report --db", address.replace(password, password + "x"))]
    assert password not in "".join(said)
    assert password.encode() not in Path("evidence.db").read_bytes()
    assert "authentication failed" in said[-1]


@pytest.mark.parametrize("name", ["my lab.db", "a?b#c%20d.db", "données.db", "owner@lab.db"])
def test_any_file_name_serves(name):
    Ledger(name).log("e", study="s", **MEANS)
    assert Path(name).exists()
    assert Ledger(f"sqlite:///{Path(name).absolute()}").report("e").samples == 1


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"\\labserver\share\evidence.db", "file:////labserver/share/evidence.db"),
        (r"C:\Users\Zoë\lab #1.db", "file:///C:/Users/Zo%C3%AB/lab%20%231.db"),
    ],
)
def test_a_windows_path_has_no_host_in_its_uri(path, expected):
    assert sqlite.uri(PureWindowsPath(path)) == expected


@pytest.mark.skipif(os.name == "nt", reason="takes the first folder for a server")
def test_sqlite_opens_the_uri_of_a_share(sample):
    share = PureWindowsPath(f"/{Path('evidence.db').absolute()}")
    with pytest.raises(sqlite3.Error, match="invalid uri authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    with closing(sqlite3.connect(f"{sqlite.uri(share)}?mode=ro", uri=True)) as file:
        assert file.execute("SELECT min(id) FROM entries").fetchall() == [(1,)]


def test_a_write_asks_for_the_flush_that_macos_needs(sample):
    with Database("evidence.db").locked() as snapshot:
        assert snapshot.connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


@pytest.mark.parametrize("way", ["second of two", "socket"])
def test_servers_can_be_named_as_libpq_names_them(new_postgres, closed_port, way):
    address = new_postgres()
    url = sa.make_url(address)
    server = f"{url.host}:{url.port}"
    servers = f"127.0.0.1:{closed_port},{server}"
    if way == "socket":
        [(folder,)] = sql(address, "SHOW unix_socket_directories")
        if not Path(folder, f".s.PGSQL.{url.port}").exists():
            pytest.skip("the test server has no socket here")
        servers = f"{quote(folder, safe='')}:{url.port}"
    ledger = Ledger(address.replace(server, servers))
    ledger.log("e", study="s", **MEANS)
    assert Ledger(address).report("e").samples == 1
    assert ledger.location == f"postgresql://{url.username}@{servers}/{url.database}"


def test_a_copy_to_postgresql_and_back_is_the_same_ledger(new_postgres):
    original, address = Ledger(LEDGERS / "0001.db"), new_postgres()
    there = original.copy(address)
    back = Ledger(address).copy("back.db")
    assert there.hash == back.hash == Ledger(address).check().hash
    assert Ledger(address).report(steps=True) == original.report(steps=True)
    assert Ledger(address).history() == original.history()
    for table in schema.TABLES:
        query = f"SELECT * FROM {table} ORDER BY 1, 2, 3"
        assert sql("back.db", query) == sql(original.location, query)


def test_a_copy_writes_over_nothing(db, lab, sample):
    lab.log("e", study="s", **MEANS)
    with pytest.raises(LedgerError, match="already"):
        sample.copy(db)
    with pytest.raises(LedgerError, match="already"):
        lab.copy(db)
    assert list(figures(lab)) == ["e"]


def test_a_database_in_other_use_is_left_alone(new_postgres):
    address = new_postgres()
    sql(address, "CREATE TABLE payroll (id int)")
    with pytest.raises(LedgerError, match="not an evidence ledger"):
        Ledger(address).init()


def test_a_read_only_server_can_be_read(new_postgres, sample):
    address = new_postgres()
    sample.copy(address)
    sql(address, f"ALTER DATABASE {address.rsplit('/')[-1]} SET default_transaction_read_only = on")
    assert Ledger(address).report("brain-image").samples == 12
    with pytest.raises(LedgerError, match="read-only"):
        Ledger(address).log("e", study="s", lr=2)
