"""Runs tasks in parallel, so that a slow, busy or dead server holds up only its own tasks."""

import math
import queue
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress

from graphrec.progress import Progress

from ..api_fields import BAD_SHAPE
from .errors import BadResponse, LoginRequired, RateLimited, ReadError, Unreachable
from .service import Page, Service, Task
from .state import CrawlState

WORKERS = 8
ATTEMPTS = 3
FIRST_RETRY_SECONDS = 1.0
MAX_PAUSES_IN_A_ROW = 10
PAGES_PER_PLAN = 25
TICK_SECONDS = 0.25
NOTABLE_PAUSE_SECONDS = 5


class Scheduler:
    """Worker threads only read pages. All state changes in the caller's thread."""

    def __init__(
        self, service: Service, state: CrawlState, on_page: Callable[[Task, Page], None], progress: Progress
    ) -> None:
        self._service = service
        self._state = state
        self._on_page = on_page
        self._progress = progress
        self._results: queue.SimpleQueue[tuple[Task, Page | Exception]] = queue.SimpleQueue()
        self._running: set[Task] = set()
        self._in_flight: Counter[str] = Counter()
        self._not_before: dict[Task | str, float] = defaultdict(float)
        self._failures: Counter[Task | str] = Counter()
        self._pauses: Counter[str] = Counter()
        self._announced: set[str] = set()
        self._dead_servers: dict[str, ReadError] = {}
        self.failed: dict[Task, ReadError] = {}

    def run(
        self, plan: Callable[[], list[Task]], seconds_left: Callable[[], float], tick: Callable[[], None]
    ) -> bool:
        """Runs the planned tasks. Returns True if they ran out, and False if the budget did."""
        waiting: list[Task] = []
        pages_since_plan = PAGES_PER_PLAN
        while seconds_left() > 0:
            tick()
            if pages_since_plan >= PAGES_PER_PLAN:
                waiting = [task for task in dict.fromkeys(plan()) if task not in self._running]
                pages_since_plan = 0
            planned = len(waiting)
            waiting = self._start(waiting)
            if self._running:
                with suppress(queue.Empty):
                    self._handle_result(*self._results.get(timeout=TICK_SECONDS))
                    pages_since_plan += 1
            elif pages_since_plan or len(waiting) < planned:
                pages_since_plan = PAGES_PER_PLAN
            elif not waiting:
                return True
            elif not self._wait(waiting, seconds_left()):
                break
        return False

    def _start(self, waiting: list[Task]) -> list[Task]:
        """Starts what can start, and returns the rest."""
        rest = []
        now = time.monotonic()
        for task in waiting:
            server = self._service.server_of(task)
            pagination = self._state.pagination(task)
            if server in self._dead_servers:
                self._give_up(task, self._dead_servers[server])
            elif pagination.ended or self._state.off_limits(task.subject):
                continue
            elif self._has_room(server) and self._ready_at(task) <= now:
                self._running.add(task)
                self._in_flight[server] += 1
                # A daemon, so that Ctrl-C does not wait for a silent server.
                threading.Thread(target=self._work, args=(task, pagination.cursor), daemon=True).start()
            else:
                rest.append(task)
        return rest

    def _has_room(self, server: str) -> bool:
        return len(self._running) < WORKERS and self._in_flight[server] < self._service.requests_per_server

    def _ready_at(self, task: Task) -> float:
        return max(self._not_before[task], self._not_before[self._service.server_of(task)])

    def _wait(self, waiting: list[Task], seconds_left: float) -> bool:
        """Sleeps briefly. Returns False instead if the budget ends before any task can start."""
        task = min(waiting, key=self._ready_at)
        pause = self._ready_at(task) - time.monotonic()
        if pause >= seconds_left:
            return False
        server = self._service.server_of(task)
        if pause >= NOTABLE_PAUSE_SECONDS and server not in self._announced:
            self._announced.add(server)
            self._progress.notice(f"Waiting {math.ceil(pause)} s for the rate limit of {server}.")
        time.sleep(min(max(pause, 0), TICK_SECONDS))
        return True

    def _work(self, task: Task, cursor: str | None) -> None:
        result: Page | Exception
        try:
            result = self._service.read(task, cursor)
        except (*BAD_SHAPE, RecursionError):
            result = BadResponse(f"the answer is not what a {self._service.name} server sends")
        except Exception as error:
            result = error
        self._results.put((task, result))

    def _handle_result(self, task: Task, result: Page | Exception) -> None:
        server = self._service.server_of(task)
        self._running.remove(task)
        self._in_flight[server] -= 1
        if isinstance(result, Page):
            self._failures[task] = self._failures[server] = self._pauses[server] = 0
            self._announced.discard(server)
            self._on_page(task, result)
        elif isinstance(result, RateLimited | Unreachable):
            self._pause_server(server, result)
        elif isinstance(result, LoginRequired):
            self._dead_servers[server] = result
        elif isinstance(result, BadResponse) and self._failures[task] + 1 < ATTEMPTS:
            self._back_off(task)
        elif isinstance(result, ReadError):
            self._give_up(task, result)
        else:
            raise result

    def _pause_server(self, server: str, error: RateLimited | Unreachable) -> None:
        if self._not_before[server] > time.monotonic():
            return  # requests that were sent together fail together, and count once
        if isinstance(error, RateLimited):
            self._pauses[server] += 1
            self._not_before[server] = time.monotonic() + error.seconds
        else:
            self._back_off(server)
        if self._failures[server] >= ATTEMPTS or self._pauses[server] > MAX_PAUSES_IN_A_ROW:
            self._dead_servers[server] = error

    def _back_off(self, what: Task | str) -> None:
        self._not_before[what] = time.monotonic() + FIRST_RETRY_SECONDS * 3 ** self._failures[what]
        self._failures[what] += 1

    def _give_up(self, task: Task, error: ReadError) -> None:
        self.failed[task] = error
        self._state.abandon(task)
