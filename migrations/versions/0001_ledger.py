"""The append-only ledger."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

CONTENTS = ("effects", "studies", "samples", "registrations", "results", "conditions", "origins")
REFUSAL = "the ledger is append-only: use evidence amend or evidence retract"


def columns(
    kind: type[sa.types.TypeEngine[Any]], names: str, *, required: bool = False
) -> list[sa.Column[Any]]:
    return [
        sa.Column(name, kind, nullable=not required, autoincrement=False) for name in names.split()
    ]


def create(
    name: str, key: str, indexed: str, *parts: sa.schema.SchemaItem, wide: bool = False
) -> None:
    op.create_table(
        name,
        *parts,
        sa.PrimaryKeyConstraint(*key.split(), name=f"pk_{name}"),
        sa.ForeignKeyConstraint(
            ["entry"], ["entries.id"], f"fk_{name}_entry", deferrable=True, initially="DEFERRED"
        ),
        sqlite_with_rowid=wide,
    )
    for column in indexed.split():
        op.create_index(f"ix_{name}_{column}", name, [column])


def create_versioned(name: str, indexed: str, *own: sa.Column[Any], wide: bool = False) -> None:
    create(
        name,
        "id entry",
        f"entry {indexed}",
        *columns(sa.Integer, "id entry", required=True),
        *columns(sa.Text, "state", required=True),
        *own,
        sa.CheckConstraint("state IN ('active', 'retracted', 'undone')", name=f"ck_{name}_state"),
        wide=wide,
    )


def upgrade() -> None:
    op.create_table(
        "entries",
        *columns(sa.Integer, "id", required=True),
        *columns(sa.Text, "uid at author action", required=True),
        *columns(sa.Text, "version reason undoes made_at merged_from merged_by"),
        *columns(sa.Text, "hash", required=True),
        sa.PrimaryKeyConstraint("id", name="pk_entries"),
        sa.UniqueConstraint("uid", name="uq_entries_uid"),
    )
    create_versioned(
        "effects",
        "name_key",
        *columns(sa.Text, "name name_key", required=True),
        *columns(sa.Text, "description positive"),
        *columns(sa.Double, "smallest smallest_d unit"),
    )
    create_versioned(
        "studies",
        "name_key",
        *columns(sa.Text, "name name_key", required=True),
        *columns(sa.Text, "date lab citation"),
        *columns(sa.Boolean, "preregistered published"),
    )
    create_versioned("samples", "name_key", *columns(sa.Text, "name name_key", required=True))
    create_versioned(
        "registrations",
        "effect_id study_id",
        *columns(sa.Integer, "effect_id study_id", required=True),
        *columns(sa.Boolean, "abandoned", required=True),
        *columns(sa.BigInteger, "planned_n"),
        *columns(sa.Text, "notes"),
    )
    create_versioned(
        "results",
        "effect_id study_id",
        *columns(sa.Integer, "effect_id study_id sample_id", required=True),
        *columns(sa.Boolean, "is_primary"),
        *columns(sa.Text, "role metric"),
        *columns(sa.BigInteger, "participants"),
        *columns(sa.Double, "n estimate variance g_raw_score g_raw_score_variance"),
        *columns(sa.Double, "log_lr_aicc log_lr_aic log_lr_bic log_lr_none log_lr_mdl log_bf"),
        *columns(sa.Double, "d g t df n_effective sd_error difference difference_variance"),
        *columns(sa.Double, "mean1 sd1 mean2 sd2 sse1 sse2"),
        *columns(sa.BigInteger, "n1 n2 k1 k2"),
        *columns(sa.Text, "form", required=True),
        *columns(sa.Text, "design outcome"),
        *columns(sa.Text, "input", required=True),
        *columns(sa.Text, "assumptions details moderators notes source"),
        *columns(sa.Integer, "source_row"),
        wide=True,
    )
    create(
        "conditions",
        "result_id entry position",
        "entry",
        *columns(sa.Integer, "result_id entry position", required=True),
        *columns(sa.Text, "name", required=True),
        *columns(sa.BigInteger, "n"),
        *columns(sa.Double, "mean", required=True),
        *columns(sa.Double, "sd fit1 fit2"),
    )
    create(
        "origins",
        "entry position",
        "",
        *columns(sa.Integer, "entry position", required=True),
        *columns(sa.Text, "kind origin", required=True),
        *columns(sa.Integer, "id", required=True),
    )
    create_views()
    if op.get_bind().dialect.name == "sqlite":
        guard_sqlite()
    else:
        guard_postgresql()


def create_views() -> None:
    """The ledger as it stands, for people who query it with SQL."""
    for table in ("effects", "studies", "samples"):
        op.execute(f"CREATE VIEW current_{table} AS SELECT * FROM {table} t WHERE {latest(table)}")
    op.execute(
        f"""CREATE VIEW current_results AS
        SELECT e.name AS effect, s.name AS study, p.name AS sample, s.date, s.lab, t.*
        FROM results t
        JOIN current_effects e ON e.id = t.effect_id
        JOIN current_studies s ON s.id = t.study_id
        JOIN current_samples p ON p.id = t.sample_id
        WHERE {latest("results")}"""
    )


def latest(table: str) -> str:
    later = f"SELECT 1 FROM {table} l WHERE l.id = t.id AND l.entry > t.entry"
    return f"t.state = 'active' AND NOT EXISTS ({later})"


def guard_sqlite() -> None:
    refuse = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
    for table in ("entries", *CONTENTS):
        # Rows go in before their entry does, and none can join it afterwards. This also stops
        # INSERT OR REPLACE, which deletes without firing the delete trigger.
        closed = f"NEW.{'id' if table == 'entries' else 'entry'} <= (SELECT max(id) FROM entries)"
        if table == "entries":
            closed += " OR EXISTS (SELECT 1 FROM entries WHERE uid = NEW.uid)"
        if table == "results":
            # SQLite leaves NEW.rowid undefined unless it is given, so its sign alone is no proof.
            taken = "EXISTS (SELECT 1 FROM results WHERE rowid = NEW.rowid)"
            closed += f" OR (NEW.rowid > 0 AND {taken})"
        op.execute(
            f"CREATE TRIGGER no_insert_{table} BEFORE INSERT ON {table} WHEN {closed} {refuse}"
        )
        for verb in ("update", "delete"):
            op.execute(f"CREATE TRIGGER no_{verb}_{table} BEFORE {verb} ON {table} {refuse}")


def guard_postgresql() -> None:
    refuse = f"RAISE EXCEPTION '{REFUSAL}';"
    closed = "(SELECT min(entry) FROM added) <= (SELECT max(id) FROM entries)"
    for name, body in (
        ("refuse_change", refuse),
        ("refuse_late_rows", f"IF {closed} THEN {refuse} END IF; RETURN NULL;"),
    ):
        op.execute(
            f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} END $$"
        )
    for table in ("entries", *CONTENTS):
        for verb, events in (("update", "UPDATE"), ("delete", "DELETE OR TRUNCATE")):
            op.execute(
                f"CREATE TRIGGER no_{verb}_{table} BEFORE {events} ON {table} "
                "FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
            )
    for table in CONTENTS:
        op.execute(
            f"CREATE TRIGGER no_insert_{table} AFTER INSERT ON {table} "
            "REFERENCING NEW TABLE AS added FOR EACH STATEMENT EXECUTE FUNCTION refuse_late_rows()"
        )
