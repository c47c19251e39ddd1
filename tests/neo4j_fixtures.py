"""A real Neo4j server of the tests' own, on free loopback ports."""

import os
import secrets
import shutil
import socket
import sys
from pathlib import Path

import pytest
from neo4j import GraphDatabase

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))

from neo4j_server import HOST, Server, missing_tool


class DisposableServer(Server):
    def wipe(self):
        """Deletes all nodes. Constraints and indexes stay."""
        with (
            GraphDatabase.driver(self.uri, auth=(self.username, self.password)) as driver,
            driver.session(database="neo4j") as session,
        ):
            # Relationships first, or one hub could fill a batch with millions.
            session.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS").consume()
            session.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS").consume()


def free_ports():
    """Two different ones: for Bolt and HTTP."""
    with socket.create_server((HOST, 0)) as bolt, socket.create_server((HOST, 0)) as http:
        return bolt.getsockname()[1], http.getsockname()[1]


def unavailable(reason):
    """Skips the test, or fails it where Neo4j's tests must run."""
    if os.environ.get("GRAPHREC_REQUIRE_NEO4J") == "1":
        pytest.fail(f"GRAPHREC_REQUIRE_NEO4J=1, but {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def neo4j_tools():
    if reason := missing_tool():
        unavailable(reason)


@pytest.fixture(scope="session")
def neo4j_server(neo4j_tools, tmp_path_factory):
    """Shared by all tests: one that stops or kills it must start it again."""
    home = tmp_path_factory.mktemp("neo4j")
    server = DisposableServer(home, secrets.token_hex(12), *free_ports(), page_cache="512m")
    server.start()
    yield server
    server.kill()
    shutil.rmtree(home / "data")
