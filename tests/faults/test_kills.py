"""`kill -9` at random moments. GRAPHREC_KILLS sets how many, and GRAPHREC_KILL_SEED which."""

import os
import random
import time
from collections import Counter
from itertools import cycle

import pytest
from networks import batches, facts
from processes import Command, wait_for

from graphrec import loading
from graphrec.errors import StoreError
from graphrec.files import output
from graphrec.progress import SILENT

KILLS = int(os.environ.get("GRAPHREC_KILLS", "4"))
SEED = int(os.environ.get("GRAPHREC_KILL_SEED", "0"))
ROWS_PER_TRANSACTION = 100  # so that a small, quick load takes many
STRATEGY = {"strategy": "facet", "k": 20}


class Site:
    """Each method runs a command through `run`, checks what that left, and checks a rerun."""

    def __init__(self, graph, db, days, folder):
        self.graph, self.db, self.folder = graph, db, folder
        self.today, self.tomorrow = days
        graph.load(self.today.folder)

    def load(self, run):
        graph, old, new = self.graph, self.today, self.tomorrow
        run("load", new.folder, "--sync", "--yes", "--db", self.db)
        try:
            graph.stats()
            outcome = "undone" if old.is_in(graph) else "done"
            assert outcome == "undone" or new.is_in(graph)
        except StoreError as error:
            outcome = "reported"
            assert "interrupted" in str(error)
            for name, rows in facts(graph).items():
                kept = _set(old.tables[name]) & _set(new.tables[name])
                assert kept <= _set(rows), name
        graph.load(new.folder, sync=True, yes=True)
        assert new.is_in(graph)
        self.today, self.tomorrow = new, old
        return outcome

    def index(self, run):
        clean = self.graph.batch(**STRATEGY)
        self.graph.index_directory.erase()
        run("index", "--strategy", "facet", "--db", self.db)
        parts = len(list(self.graph.index_directory.folder.glob("*/*/part.json")))
        assert self.graph.batch(**STRATEGY).equals(clean)
        assert self.today.is_in(self.graph)
        return "some parts saved" if parts else "nothing saved"

    def batch(self, run):
        graph, out, clean = self.graph, self.folder / "out.csv", self.folder / "clean.csv"
        loading.write(
            graph.store, batches({"suggested": []}), SILENT, sync=True, confirm=True, keeps_revision=True
        )
        out.write_text("earlier")
        run("batch", "--strategy", "facet", "-k", 20, "--out", out, "--write", "--db", self.db)
        left, reported = facts(graph)["suggested"], graph.store.marker().unfinished
        output.write_batch(clean, graph.blocks(write=True, **STRATEGY))
        assert out.read_text() in ("earlier", clean.read_text())
        assert reported or left in ([], facts(graph)["suggested"])
        assert graph.stats()["suggested"] == len(clean.read_text().splitlines()) - 1
        assert not graph.store.marker().unfinished
        assert self.today.is_in(graph)
        return "reported" if reported else "done" if left else "undone"


def _set(rows):
    return set(map(repr, rows))


@pytest.mark.slow
def test_nothing_is_lost_and_a_rerun_gives_the_clean_result(graph, db, days, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    site, rng, outcomes = Site(graph, db, days, tmp_path), random.Random(SEED), Counter()
    # Seconds from a line of progress to the command's end. Writing is most at risk, so is aimed at too.
    spans = {}
    targets = cycle(
        [
            (site.load, "Writing"),
            (site.index, "..."),
            (site.batch, "Writing"),
            (site.load, "..."),
            (site.batch, "..."),
        ]
    )

    def run(*words):
        nonlocal killed
        command = Command(*words, rows_per_transaction=ROWS_PER_TRANSACTION)
        command.reach(line)
        start = time.monotonic()
        if (words[0], line) in spans:
            time.sleep(rng.uniform(0, spans[words[0], line]))
            killed = command.kill()
            spans[words[0], line] *= 1 if killed else 0.8
        else:
            assert command.wait() == 0, command.printed
            spans[words[0], line] = time.monotonic() - start
        wait_for(lambda: not graph.store.is_being_written())

    while outcomes.total() < KILLS:
        (step, line), killed = next(targets), False
        while not killed:
            outcome = step(run)
        outcomes[step.__name__, outcome] += 1
        print(f"kill {outcomes.total()}: {step.__name__}, {outcome}", flush=True)
    graph.export(tmp_path / "export")
    assert not [*tmp_path.rglob(".graphrec-*/*"), *graph.index_directory.folder.rglob(".graphrec-*/*")]
    assert not list(tmp_path.rglob("*.draft"))
