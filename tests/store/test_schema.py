"""The schema, the database's own guards, and the hash chain."""

import hashlib
import json
import math
import sqlite3
import struct
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from evidence import Ledger
from evidence.records.resources import shipped_folder
from evidence.store import chain, migrate, schema
from evidence.store.database import Database
from tests.store.tools import LEDGERS, MEANS, sql, t_test

MIGRATIONS = shipped_folder("migrations")


@pytest.fixture
def full(db):
    """A ledger with rows in every table."""
    Ledger(LEDGERS / "0001.db").copy(db)
    return db


def test_the_migrated_schema_equals_the_declared_one(db, lab):
    lab.init()
    with Database(db).unverified() as snapshot:
        context = MigrationContext.configure(snapshot.connection, opts={"compare_type": True})
        assert compare_metadata(context, schema.metadata) == []
        # Alembic compares none of these.
        found = sa.inspect(snapshot.connection)
        for name, table in schema.TABLES.items():
            assert [column["name"] for column in found.get_columns(name)] == table.c.keys()
            key = found.get_pk_constraint(name)
            assert key["constrained_columns"] == table.primary_key.columns.keys()
            held = [key, *found.get_check_constraints(name), *found.get_foreign_keys(name)]
            held += found.get_unique_constraints(name)
            assert {each["name"] for each in held} == {each.name for each in table.constraints}


def test_the_listed_revisions_are_the_files():
    files = [each.revision for each in ScriptDirectory(str(MIGRATIONS)).walk_revisions()]
    assert tuple(reversed(files)) == migrate.REVISIONS


def test_revisions_import_nothing_from_the_package():
    for path in MIGRATIONS.rglob("*.py"):
        assert "from evidence" not in path.read_text()
        assert "import evidence" not in path.read_text()


def test_the_database_refuses_to_change_history(full):
    def contents():
        return {name: sorted(sql(full, f"SELECT * FROM {name}"), key=str) for name in schema.TABLES}

    before = contents()
    assert all(before.values())
    for name, table in schema.TABLES.items():
        first, key = table.c.keys()[0], ", ".join(table.primary_key.columns.keys())
        again = f"INTO {name} SELECT * FROM {name} WHERE true"
        statements = [
            f"UPDATE {name} SET {first} = {first}",
            f"DELETE FROM {name}",
            f"INSERT {again} ON CONFLICT ({key}) DO UPDATE SET {first} = 0",
            f"INSERT OR REPLACE {again}" if full.endswith(".db") else f"TRUNCATE {name} CASCADE",
        ]
        for statement in statements:
            with pytest.raises(Exception, match="append-only"):
                sql(full, statement)
    with pytest.raises(Exception, match="append-only"):
        sql(full, "INSERT INTO samples VALUES (999, 1, 'active', 'late', 'late')")
    assert contents() == before


@pytest.mark.parametrize(
    "statement",
    [
        "REPLACE INTO entries (id, uid, at, author, action, hash) "
        "SELECT 99, uid, at, author, action, hash FROM entries",
        "REPLACE INTO results (rowid, id, entry, state, effect_id, study_id, sample_id, form, "
        "input) VALUES (1, 99, 99, 'active', 1, 1, 1, '', '')",
    ],
)
def test_sqlite_refuses_to_replace_through_another_key(ledger, statement):
    ledger.log("e", study="s", **MEANS)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql("evidence.db", statement)


def test_the_file_alone_is_the_ledger(ledger, tmp_path):
    ledger.log("e", study="s", **MEANS)
    assert sql("evidence.db", "PRAGMA journal_mode") == [("delete",)]
    assert [path.name for path in tmp_path.iterdir()] == ["evidence.db"]


def test_the_views_show_what_counts_now(db, lab):
    for study, t in (("a", 1), ("b", 2), ("c", 3)):
        lab.log("e", study=study, **t_test(t))
    lab.amend(1, stat="t(38) = 1.5", reason="r")
    lab.retract(2, reason="r")
    lab.retract("c", reason="r")
    assert sql(db, "SELECT effect, study, t FROM current_results") == [("e", "a", 1.5)]


def test_the_hashes_follow_the_documented_encoding():
    """Worked out from docs/ledger.md with the standard library alone."""
    with closing(sqlite3.connect(f"{(LEDGERS / '0001.db').as_uri()}?mode=ro", uri=True)) as file:
        file.row_factory = sqlite3.Row
        previous = ""
        tables = "conditions effects origins registrations results samples studies".split()  # noqa: SIM905
        entries = file.execute("SELECT * FROM entries ORDER BY id").fetchall()
        for entry in map(dict, entries):
            stored = entry.pop("hash")
            heading = {name: entry[name] for name in sorted(entry) if entry[name] is not None}
            message = json.dumps([previous, heading]).encode()
            for table in tables:
                columns = file.execute(f"PRAGMA table_info({table})").fetchall()
                key = ", ".join(
                    c["name"] for c in sorted(columns, key=lambda c: c["pk"]) if c["pk"]
                )
                query = f"SELECT * FROM {table} WHERE entry = ? ORDER BY {key}"
                rows = file.execute(query, [entry["id"]]).fetchall()
                for column in sorted(columns, key=lambda c: c["name"]):
                    message += _encoded(table, column, [row[column["name"]] for row in rows])
            previous = hashlib.sha256(message).hexdigest()
            assert previous == stored
        assert len(entries) > 20


def _encoded(table, column, values):
    if all(value is None for value in values):
        return b""
    label = f"{table}.{column['name']}:{len(values)}:".encode()
    if column["type"] == "TEXT":
        return label + json.dumps(values).encode()
    return label + b"".join(struct.pack("<d", math.inf if v is None else v) for v in values)


def test_a_number_that_the_databases_would_store_differently_is_not_hashed():
    with pytest.raises(ValueError, match="finite"):
        chain.entry_hash("", {"id": 1}, {"results": {"entry": [1], "t": [math.nan]}})


def test_reading_one_effect_scans_no_table(sample, monkeypatch):
    """What keeps `log` and `report` as quick on a million results as on a hundred."""
    monkeypatch.setattr("evidence.store.verify._is_small", lambda snapshot: False)
    statements = []

    def note(connection, cursor, statement, parameters, context, many):
        if statement.startswith("SELECT") and "sqlite_master" not in statement:
            statements.append((statement, parameters))

    sample.register("typeface", study="planned")
    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        sample.log("typeface", study="new", primary=True, **MEANS)
        sample.log("typeface", study="new", outcome="other", **t_test(1))
        sample.report("typeface")
        sample.report("brain-image", as_of=5)
        sample.amend(99, sd1=3, reason="r")
        sample.retract("new", reason="r")
        sample.history("typeface")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    with closing(sqlite3.connect("evidence.db")) as file:
        plans = [
            file.execute(f"EXPLAIN QUERY PLAN {s}", given).fetchall() for s, given in statements
        ]
    scans = {step[-1] for plan in plans for step in plan if step[-1].startswith("SCAN")}
    assert len(plans) > 30
    assert {scan for scan in scans if "VIRTUAL TABLE" not in scan} == {"SCAN alembic_version"}


def test_every_table_and_column_is_documented():
    page = (MIGRATIONS.parent / "docs" / "ledger.md").read_text(encoding="utf-8")
    names = {name for table in schema.TABLES.values() for name in (table.name, *table.c.keys())}
    assert {name for name in names if f"`{name}`" not in page} == set()
