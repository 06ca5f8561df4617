"""Further columns, empty in every earlier row, so that each entry keeps its hash.

No table is rebuilt, so the triggers that protect the history stay in place.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

COLUMNS = (
    ("effects", "unselected", sa.Boolean),
    ("studies", "unselected", sa.Boolean),
    ("registrations", "in_advance", sa.Boolean),
    ("entries", "recipe", sa.Text),
    ("effects", "counts_as", sa.Text),
    ("registrations", "protocol", sa.Text),
    ("registrations", "deviations", sa.Text),
)


def upgrade() -> None:
    for table, name, kind in COLUMNS:
        op.add_column(table, sa.Column(name, kind))
    if op.get_bind().dialect.name == "postgresql":
        widen_views()


def widen_views() -> None:
    """PostgreSQL fixes the meaning of * when a view is made. Replacing one keeps its grants."""
    for table in ("effects", "studies", "samples"):
        rows = f"SELECT * FROM {table} t WHERE {latest(table)}"
        op.execute(f"CREATE OR REPLACE VIEW current_{table} AS {rows}")
    op.execute(
        f"""CREATE OR REPLACE VIEW current_results AS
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
