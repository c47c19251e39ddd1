"""docker-compose.yml as Compose reads it. No container is started."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def neo4j_compose():
    """Runs `config` with these variables and none of the developer's own."""
    for program in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(program[0]):
            version = subprocess.run([*program, "version", "--short"], capture_output=True, text=True)
            if version.returncode == 0 and not version.stdout.startswith("1."):
                break
    else:
        pytest.skip("Docker Compose 2 or later is not installed.")
    command = [
        *program,
        "--env-file",
        os.devnull,
        "-f",
        ROOT / "docker-compose.yml",
        "config",
        "--format=json",
    ]
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    return lambda **variables: subprocess.run(
        command, env=inherited | variables, capture_output=True, text=True
    )


def service(compose, **variables):
    result = compose(**{"NEO4J_PASSWORD": "a long secret"} | variables)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]["neo4j"]


def ports(neo4j):
    return {(port["host_ip"], port["published"], port["target"]) for port in neo4j["ports"]}


def test_image_is_the_community_release_that_the_tests_run(neo4j_compose):
    version = ElementTree.parse(ROOT / "tools/pom.xml").findtext(".//{*}dependency/{*}version")
    assert service(neo4j_compose)["image"] == f"neo4j:{version}-community"


def test_data_is_in_a_volume_and_ports_are_on_loopback(neo4j_compose):
    neo4j = service(neo4j_compose)
    assert [(volume["type"], volume["target"]) for volume in neo4j["volumes"]] == [("volume", "/data")]
    assert ports(neo4j) == {("127.0.0.1", "7687", 7687), ("127.0.0.1", "7474", 7474)}


def test_ports_and_heap_can_be_set(neo4j_compose):
    neo4j = service(neo4j_compose, NEO4J_BOLT_PORT="17687", NEO4J_HTTP_PORT="17474", NEO4J_HEAP="6g")
    assert ports(neo4j) == {("127.0.0.1", "17687", 7687), ("127.0.0.1", "17474", 7474)}
    assert neo4j["environment"]["NEO4J_server_bolt_advertised__address"] == "127.0.0.1:17687"
    assert neo4j["environment"]["NEO4J_server_memory_heap_max__size"] == "6g"


@pytest.mark.parametrize("variables", [{}, {"NEO4J_PASSWORD": ""}])
def test_a_missing_password_is_refused(neo4j_compose, variables):
    result = neo4j_compose(**variables)
    assert result.returncode != 0
    assert "NEO4J_PASSWORD" in result.stderr


def test_health_check_gets_the_password_from_the_environment(neo4j_compose):
    neo4j = service(neo4j_compose)
    assert neo4j["environment"]["NEO4J_AUTH"] == "neo4j/a long secret"
    assert "cypher-shell" in neo4j["healthcheck"]["test"][1]
    assert "a long secret" not in json.dumps(neo4j["healthcheck"])


def test_every_setting_is_one_that_neo4j_knows(neo4j_compose, neo4j_server):
    names = set(service(neo4j_compose)["environment"]) - {"NEO4J_AUTH"}
    # The image's spelling: an underscore is a dot, and two are an underscore.
    settings = {name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_") for name in names}
    assert settings <= {row["name"] for row in neo4j_server.query("SHOW SETTINGS YIELD name")}
