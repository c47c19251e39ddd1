"""A real PostgreSQL server of the tests' own, on a free loopback port."""

import os
import secrets
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))

import postgres_server as launcher


@dataclass
class Database:
    server: launcher.Server
    name: str

    def uri(self, user=launcher.SUPERUSER):
        return self.server.uri(self.name, user)

    def sql(self, statements):
        return self.server.sql(statements, self.name)


@pytest.fixture(scope="session")
def postgres_server():
    if not launcher.programs():
        stop = pytest.fail if os.environ.get("GRAPHREC_REQUIRE_POSTGRES") == "1" else pytest.skip
        stop("PostgreSQL is not installed, or `postgres` is not on the PATH.")
    with launcher.running() as server:
        server.sql(f"CREATE ROLE graphrec LOGIN PASSWORD '{server.password}'")
        yield server


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """An empty database. PGPASSWORD serves the superuser, and the role `graphrec`, which has no grants."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSWORD", postgres_server.password)
    database = Database(postgres_server, f"test_{secrets.token_hex(4)}")
    postgres_server.sql(f"CREATE DATABASE {database.name}")
    yield database
    postgres_server.sql(f"DROP DATABASE {database.name} WITH (FORCE)")
