"""Commands in processes of their own, to kill or to starve. Forking a warm one saves the imports."""

import multiprocessing
import os
import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from graphrec.progress import Progress

PATIENCE = 300
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    [
        *(
            f"graphrec.{name}"
            for name in ("cli", "client", "loading", "recommending.batch", "store.embedded", "store.server")
        ),
        *("graphrec_loaders.tables", "pandas"),
    ]
)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Midway(Progress):
    """Calls `act` once, when a step has got through some rows."""

    def __init__(self, act=None, label="Writing", rows=1):
        self.act, self.label, self.rows, self.notices = act, label, rows, []

    @contextmanager
    def step(self, label, total=None):
        def advance(units):
            self.rows -= units
            if self.act and self.rows <= 0:
                act, self.act = self.act, None
                act()

        if label == self.label:
            advance(0)
        yield advance if label == self.label else lambda units: None

    def notice(self, text):
        self.notices.append(text)


class Command:
    def __init__(self, *words, largest_file=None, rows_per_transaction=None, dies_at_swap=False):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115  (lives as long as this object)
        arguments = (
            list(map(str, words)),
            dict(os.environ),
            self._log.name,
            largest_file,
            rows_per_transaction,
            dies_at_swap,
        )
        self._process = _context.Process(target=_run, args=arguments, daemon=True)
        self._process.start()

    @property
    def printed(self):
        return Path(self._log.name).read_text()

    def reach(self, text):
        """Waits until it prints this, or ends."""
        wait_for(lambda: text in self.printed or not self._process.is_alive())

    def wait(self):
        self._process.join(PATIENCE)
        return self._process.exitcode

    def kill(self):
        """Whether it was still running."""
        self._process.kill()
        return self.wait() < 0

    def error(self):
        """The one line with which it failed."""
        assert self.wait() == 1, self.printed
        assert "Traceback" not in self.printed
        last = self.printed.splitlines()[-1]
        assert last.startswith("Error: "), self.printed
        return last


def _run(words, environment, log, largest_file, rows_per_transaction, dies_at_swap):
    from graphrec.cli import main
    from graphrec.store import embedded, neo4j_store

    if dies_at_swap:
        embedded.publish = lambda *arguments: os._exit(9)
    neo4j_store.ROWS_PER_TRANSACTION = rows_per_transaction or neo4j_store.ROWS_PER_TRANSACTION
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.argv = ["graphrec", *words]
    main()
