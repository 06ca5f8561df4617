"""Naming a ledger, keeping passwords out of everything, and copying between databases."""

import os
import socket
import traceback
from pathlib import Path

import pytest
import sqlalchemy as sa

from evidence import EvidenceError, Ledger, LedgerError
from evidence.store import schema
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
        # These are refused as they are read.
        "postgresql://owner:a@{secret}@{host}/lab",
        "postgresql://{host}/lab?password=a@{secret}",
        "postgresql://{host}/lab&password={secret}",
        "postgresql://owner:{secret}/lab",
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


def test_backups_get_names_of_their_own(sample, run):
    Path("evidence.db").chmod(0o640)
    Path("saved").mkdir()
    copies = [Path(run.json(line)["copy"]) for line in ("backup", "backup", "backup saved")]
    assert len(set(copies)) == 3
    assert [copy.absolute().parent for copy in copies] == [
        Path.cwd(),
        Path.cwd(),
        Path.cwd() / "saved",
    ]
    assert {copy.stat().st_mode & 0o777 for copy in copies} == {0o640}
    assert Ledger(copies[0]).report(steps=True) == sample.report(steps=True)
    assert "No such file" in run.error("backup nowhere/copy.db")
    assert "No such file" in run.error("backup nowhere/")


def test_a_copy_is_not_put_beside_another_ledgers_journal(sample):
    Path("lab.db-journal").write_bytes(b"pages of the old ledger")
    with pytest.raises(LedgerError, match="earlier ledger"):
        sample.copy("lab.db")
