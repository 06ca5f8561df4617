"""Ledgers on both databases. PostgreSQL needs EVIDENCE_TEST_POSTGRES, which .ci/postgres sets."""

import os
import uuid

import pytest
import sqlalchemy as sa

from evidence import Ledger
from tests.store.tools import sql


@pytest.fixture
def new_postgres():
    """Makes an empty database on the test server, and gives its address."""
    if not (server := os.environ.get("EVIDENCE_TEST_POSTGRES")):
        pytest.skip("EVIDENCE_TEST_POSTGRES names no server")
    names = []

    def make():
        names.append(f"evidence_test_{uuid.uuid4().hex}")
        sql(server, f"CREATE DATABASE {names[-1]}")
        return sa.make_url(server).set(database=names[-1]).render_as_string(hide_password=False)

    yield make
    for name in names:
        sql(server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request):
    """A place with no ledger yet."""
    return "lab.db" if request.param == "sqlite" else request.getfixturevalue("new_postgres")()


@pytest.fixture
def lab(db):
    return Ledger(db)
