"""A disposable PostgreSQL server on a free loopback port, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HOST = "127.0.0.1"
SUPERUSER = "postgres"


def programs() -> Path | None:
    """The folder of PostgreSQL's programs. Debian and Red Hat keep it off the PATH."""
    packaged = [
        *Path("/usr").glob("lib/postgresql/*/bin/postgres"),
        *Path("/usr").glob("pgsql-*/bin/postgres"),
    ]
    found = shutil.which("postgres") or max(packaged, default=None)
    return Path(found).resolve().parent if found else None


@dataclass(frozen=True)
class Server:
    home: Path
    port: int
    password: str
    """The superuser's."""

    def uri(self, database: str = "postgres", user: str = SUPERUSER) -> str:
        return f"postgresql://{user}@{HOST}:{self.port}/{database}"

    def sql(self, statements: str, database: str = "postgres") -> str:
        """Runs the statements in psql, and returns what they print."""
        quiet = ("--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1")
        return self.run("psql", *quiet, self.uri(database), given=statements)

    def run(self, program: str, *arguments: str | Path, given: str = "") -> str:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        result = subprocess.run(
            [Path(programs() or "", program), *arguments],
            input=given,
            cwd=self.home,
            env=environment | {"PGPASSWORD": self.password, "PGCLIENTENCODING": "UTF8"},
            user=self.home.stat().st_uid,
            capture_output=True,
            encoding="utf-8",
        )
        if result.returncode:
            raise RuntimeError(f"{program} failed: {result.stderr}")
        return result.stdout.strip()


@contextmanager
def running(primary: Server | None = None) -> Iterator[Server]:
    """A new, empty server, or a standby of `primary`. It is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="graphrec-postgres-") as folder:
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        server = Server(Path(folder), port, primary.password if primary else secrets.token_hex(12))
        files = ("--pgdata=data", "--no-sync")
        if primary:
            server.run("pg_basebackup", *files, "--write-recovery-conf", "-c", "fast", "-d", primary.uri())
        else:
            (server.home / "password").write_text(server.password)
            (server.home / "password").chmod(0o644)  # the folder is private
            login = (f"--username={SUPERUSER}", "--pwfile=password", "--auth=scram-sha-256")
            server.run("initdb", *files, *login, "--encoding=UTF8", "--locale=C")
        settings = f"-h {HOST} -p {port} -c unix_socket_directories= -c fsync=off"
        server.run("pg_ctl", "start", "--pgdata=data", "--log=log", f"--options={settings}")
        try:
            yield server
        finally:
            server.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")
