"""The last commit, installed as a user would: in a new venv, away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from web.serving import client_for, command

from graphrec.demo import DEMO_USER

ROOT = Path(__file__).resolve().parent.parent

pytestmark = pytest.mark.slow


def run(*command, cwd, **variables):
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "GRAPHREC_DB")
    }
    result = subprocess.run(command, cwd=cwd, env=inherited | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", ROOT, ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    run(sys.executable, "-m", "build", cwd=clone)  # by way of the source archive, which must be whole too
    [path] = clone.glob("dist/*.whl")
    return path


def test_the_wheel_claims_no_common_name_and_has_every_statement(clone, wheel):
    with ZipFile(wheel) as archive:
        names = set(archive.namelist())
    top_level = {name.split("/")[0] for name in names if ".dist-info/" not in name}
    assert top_level == {"graphrec", "graphrec_loaders"}
    statements = {
        f"graphrec/{path.relative_to(clone).as_posix()}" for path in clone.glob("cypher/**/*.cypher")
    }
    assert statements
    assert statements <= names
    mappings = {"neo4j/twitter-v2.toml", "postgresql/mastodon.toml"}
    assert {f"graphrec_loaders/databases/mappings/{name}" for name in mappings} <= names


def test_an_install_from_git_with_no_extra_runs_the_demo(tmp_path):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs = tmp_path / "venv" / "bin"
    run(programs / "pip", "install", "--no-compile", f"git+{ROOT.as_uri()}", cwd=tmp_path)

    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    shown = run(programs / "graphrec", "demo", cwd=tmp_path, COLUMNS="200", **home)
    assert DEMO_USER in shown
    assert shown.lower().count("followed by") >= 3


def test_the_wheel_with_every_extra_serves_the_page(clone, wheel, tmp_path, monkeypatch):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs = tmp_path / "venv" / "bin"
    run(programs / "pip", "install", "--no-compile", f"{wheel}[all]", cwd=tmp_path)
    run(programs / "python", "-c", "import adbc_driver_postgresql, networkx, pandas, py2neo", cwd=tmp_path)
    run(programs / "graphrec", "demo", "--users", "200", cwd=tmp_path)

    monkeypatch.delenv("PYTHONPATH", raising=False)
    serving = command("--db", "graphrec-demo.db", program=[programs / "graphrec"], cwd=tmp_path)
    with serving as url, client_for(url) as site:
        assert "Find a person" in site.get("/").text
        for path in (clone / "graphrec" / "web" / "static").iterdir():
            assert site.get(f"/static/{path.name}").content == path.read_bytes()
        assert len(site.get("/api/suggestions", params={"user": DEMO_USER}).json()) == 10
