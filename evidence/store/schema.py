"""The tables, as the revisions in `migrations/` make them.

Nothing is updated or deleted. A table with a `state` holds versions: a row says what the
thing with that `id` was from its `entry` onward, until a row with a later entry replaces it.
"""

from typing import Any

import sqlalchemy as sa

from evidence.records.fields import ACTIVE, RETRACTED, UNDONE

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("uid", sa.Text, nullable=False, unique=True),
    sa.Column("at", sa.Text, nullable=False),
    sa.Column("author", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("version", sa.Text),  # of the program that made it, and so computed its numbers
    sa.Column("reason", sa.Text),
    sa.Column("undoes", sa.Text),  # the uid of an import
    # An entry that came by a merge keeps its uid and author, and `at` is when it arrived.
    sa.Column("made_at", sa.Text),
    sa.Column("merged_from", sa.Text),
    sa.Column("merged_by", sa.Text),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("recipe", sa.Text),
)


def _entry(*, index: bool = True) -> sa.Column[int]:
    # Deferred, because an entry is written after its rows, and so closes them.
    written = sa.ForeignKey("entries.id", deferrable=True, initially="DEFERRED")
    return sa.Column("entry", sa.Integer, written, primary_key=True, index=index)


def _versioned(name: str, *columns: sa.Column[Any], wide: bool = False) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        _entry(),
        sa.Column("state", sa.Text, nullable=False),
        *columns,
        sa.CheckConstraint(f"state IN ('{ACTIVE}', '{RETRACTED}', '{UNDONE}')", name="state"),
        sqlite_with_rowid=wide,
    )


def _named() -> list[sa.Column[Any]]:
    return [
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("name_key", sa.Text, nullable=False, index=True),
    ]


def _optional(kind: type[sa.types.TypeEngine[Any]], names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names.split()]


def _reference(name: str, *, index: bool = True) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, nullable=False, index=index)


effects = _versioned(
    "effects",
    *_named(),
    *_optional(sa.Text, "description positive"),
    *_optional(sa.Double, "smallest smallest_d unit"),
    *_optional(sa.Boolean, "unselected"),
    *_optional(sa.Text, "counts_as"),
)

studies = _versioned(
    "studies",
    *_named(),
    *_optional(sa.Text, "date lab citation"),
    *_optional(sa.Boolean, "preregistered published unselected"),
)

# A study's own sample has the study's name.
samples = _versioned("samples", *_named())

# A study announced for an effect. It is complete once it has a result for that effect.
registrations = _versioned(
    "registrations",
    _reference("effect_id"),
    _reference("study_id"),
    sa.Column("abandoned", sa.Boolean, nullable=False),
    sa.Column("planned_n", sa.BigInteger),
    sa.Column("notes", sa.Text),
    sa.Column("in_advance", sa.Boolean),  # from an export: whether it came before any result
    sa.Column("protocol", sa.Text),  # the analysis, sites and stopping rule, as JSON
    sa.Column("deviations", sa.Text),  # from an export: what its history said of them, as JSON
)

# What a report reads comes first, so that SQLite need not step over the long texts.
results = _versioned(
    "results",
    _reference("effect_id"),
    _reference("study_id"),
    _reference("sample_id", index=False),
    sa.Column("is_primary", sa.Boolean),
    *_optional(sa.Text, "role metric"),
    sa.Column("participants", sa.BigInteger),
    *_optional(sa.Double, "n estimate variance g_raw_score g_raw_score_variance"),
    *_optional(sa.Double, "log_lr_aicc log_lr_aic log_lr_bic log_lr_none log_lr_mdl log_bf"),
    *_optional(sa.Double, "d g t df n_effective sd_error difference difference_variance"),
    *_optional(sa.Double, "mean1 sd1 mean2 sd2 sse1 sse2"),
    *_optional(sa.BigInteger, "n1 n2 k1 k2"),
    sa.Column("form", sa.Text, nullable=False),
    *_optional(sa.Text, "design outcome"),
    sa.Column("input", sa.Text, nullable=False),
    *_optional(sa.Text, "assumptions details moderators notes source"),
    sa.Column("source_row", sa.Integer),
    wide=True,
)

# The cells of a design that came as a table. They belong to one version of one result.
conditions = sa.Table(
    "conditions",
    metadata,
    sa.Column("result_id", sa.Integer, primary_key=True, autoincrement=False),
    _entry(),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("n", sa.BigInteger),
    sa.Column("mean", sa.Double, nullable=False),
    *_optional(sa.Double, "sd fit1 fit2"),
    sqlite_with_rowid=False,
)

# What a merge brought in: the thing `id` of the table `kind` is `origin` in other ledgers.
origins = sa.Table(
    "origins",
    metadata,
    _entry(index=False),
    sa.Column("position", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("id", sa.Integer, nullable=False),
    sqlite_with_rowid=False,
)

TABLES = dict(metadata.tables)
CONTENTS = [name for name in TABLES if name != "entries"]
# Each comes after those that it refers to.
VERSIONED = ("effects", "studies", "samples", "registrations", "results")
REFERENCES = {"effect_id": "effects", "study_id": "studies", "sample_id": "samples"}
