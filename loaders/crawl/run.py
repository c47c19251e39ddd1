"""One crawl, from the seeds to the batches."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing

from graphrec.crawling import CrawlError, CrawlOptions, StoreView
from graphrec.progress import Progress
from graphrec.tables import Batch

from ..collecting import ids
from .batches import batches
from .failures import Refused
from .gate import Gate
from .harvest import Harvest
from .journal import Entry, Journal
from .plan import Plan
from .records import Job, Page, Service
from .scheduler import Scheduler

EXPANSION_SHARE = 0.85
SERVERS_NAMED = 5


class Run:
    def __init__(
        self, service: Service, gate: Gate, options: CrawlOptions, stored: StoreView, progress: Progress
    ) -> None:
        self._service = service
        self._gate = gate
        self._options = options
        self._stored = stored
        self._progress = progress
        self._harvest = Harvest()
        self._plan = Plan(service, self._harvest)
        self._scheduler = Scheduler(service, self._harvest, self._keep, progress)
        self._journal = Journal([service.name, sorted(service.seeds), options.addresses])
        self._started = time.monotonic()

    def read(self) -> "Run":
        with closing(self._service):
            self._resume()
            self._read_seeds()
            self._expand()
        return self

    def batches(self) -> Iterator[Batch]:
        self._recall_follows()
        return batches(self._harvest, self._stored.rows, self._service.opt_in, self._plan.is_unchecked)

    def discard(self) -> None:
        self._journal.discard()

    def _resume(self) -> None:
        if self._options.restart:
            self.discard()
        last = None
        for entry in self._journal.entries():
            reading = self._harvest.reading(entry.job)
            if entry.cursor == reading.cursor and not reading.ended:
                self._harvest.add(entry.job, entry.page)
                last = entry
        if last:
            self._started -= last.seconds
            self._gate.requests = last.requests
            self._progress.notice(f"Resuming after {last.requests:,} requests. --restart begins again.")

    def _keep(self, job: Job, page: Page) -> None:
        cursor = self._harvest.reading(job).cursor
        self._journal.append(Entry(job, cursor, page, self._seconds, self._gate.requests, time.time()))
        self._harvest.add(job, page)
        self._plan.charge(job)

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def _read_seeds(self) -> None:
        with self._progress.step("Reading follows and blocks") as advance:
            tick = _ticker(lambda: self._gate.requests, advance)
            self._scheduler.run(self._plan.seeds, lambda: math.inf, tick)
            self._check_seeds()
            self._service.seeds = self._harvest.seeds
            self._recall_follows()
            self._scheduler.run(self._plan.essentials, lambda: math.inf, tick)
        for seed in self._harvest.seeds:
            self._check_essentials(seed)

    def _recall_follows(self) -> None:
        harvest = self._harvest
        wanted = {*harvest.seeds, *filter(harvest.has_all_follows, harvest.accounts)}
        if new := wanted - harvest.stored_follows.keys():
            harvest.stored_follows |= {user: [] for user in new}
            for row in self._stored.rows("follows", ids(new)).to_pylist():
                harvest.stored_follows[row["follower"]].append(row["followee"])

    def _check_seeds(self) -> None:
        problems = [
            f"Cannot crawl {job.subject}: {error}."
            + ("" if isinstance(error, Refused) else " Check the address and your connection.")
            for job, error in self._scheduler.failed.items()
        ]
        if not self._harvest.seeds:
            raise CrawlError(" ".join(problems))
        for problem in problems:
            self._progress.notice(problem)

    def _check_essentials(self, seed: str) -> None:
        name = self._harvest.accounts[seed].row.get("handle") or seed
        error = self._scheduler.failed.get(Job("follows", seed))
        if error and not isinstance(error, Refused):
            raise CrawlError(f"Cannot read all that {name} follows: {error}. Run this again to resume.")
        if not self._harvest.has_all_follows(seed):
            self._progress.notice(
                f"The follows of {name} are hidden or cut short, so some may be suggested. Stored ones were "
                "kept. Load the whole list from a file and crawl again to expand from it."
            )
        if self._harvest.accounts[seed].row.get("indexable") is False:
            self._progress.notice(
                f"The posts of {name} are not read, as the account keeps them out of search."
            )
        for job in (Job(kind, seed) for kind in self._service.exclusions):
            if not self._harvest.reading(job).complete:
                cause = self._scheduler.failed.get(job, "the list is cut short")
                self._progress.notice(
                    f"Cannot read the blocks of {name}: {cause}. Crawl again, or load them as blocks.csv."
                )
                break

    def _expand(self) -> None:
        with self._progress.step("Crawling", total=100) as advance:
            tick = _ticker(self._percent_spent, advance)
            # Checks can turn up opt-outs, which lets others into the likely ones; each pass gets less.
            share, finished = EXPANSION_SHARE, False
            while not finished and share < 0.99:
                finished = self._scheduler.run(self._plan.expansion, self._allowance(share), tick)
                self._recall_follows()
                self._scheduler.run(self._plan.checks, self._allowance(1), tick)
                share += (1 - share) * EXPANSION_SHARE
            advance(100 - self._percent_spent())
        self._report(finished)

    def _allowance(self, share: float) -> Callable[[], float]:
        def seconds_left() -> float:
            most = self._options.max_requests
            if most is not None and self._gate.requests >= most * share:
                return 0
            return self._options.minutes * 60 * share - self._seconds

        return seconds_left

    def _percent_spent(self) -> int:
        by_time = self._seconds / max(self._options.minutes * 60, 1)
        by_requests = self._gate.requests / (self._options.max_requests or math.inf)
        return min(100, int(100 * max(by_time, by_requests)))

    def _report(self, finished: bool) -> None:
        notice = self._progress.notice
        notice(
            f"Found {len(self._harvest.accounts):,} accounts in {self._gate.requests:,} requests. "
            + ("Nothing useful was left to read." if finished else "A larger budget would read more.")
        )
        readable = [user for user, account in self._harvest.accounts.items() if not account.off_limits]
        if unchecked := sum(map(self._plan.is_unchecked, readable)):
            notice(
                f"Read the opt-outs of {len(readable) - unchecked:,} accounts, the likeliest first. "
                "No other new account is suggested until a crawl has read its own."
            )
        failures = Counter(map(self._service.lane, self._scheduler.failed))
        if failures:
            causes = {self._service.lane(job): error for job, error in self._scheduler.failed.items()}
            named = "; ".join(f"{lane}: {causes[lane]}" for lane, _ in failures.most_common(SERVERS_NAMED))
            notice(f"Skipped {failures.total():,} lists or profiles that could not be read ({named}).")
        for seed in self._harvest.seeds:
            jobs = (Job("blocked members", name) for name in self._harvest.items("blocked lists", seed))
            if unread := sum(not self._harvest.reading(job).complete for job in jobs):
                notice(f"{unread} subscribed block list(s) were not read to the end. Raise --minutes.")
        notice(self._service.unseen)


def _ticker(total: Callable[[], int], advance: Callable[[int], None]) -> Callable[[], None]:
    """Moves a progress bar up to a running total each time it is called."""
    shown = 0

    def tick() -> None:
        nonlocal shown
        now = total()
        advance(now - shown)
        shown = now

    return tick
