"""A real server on a free loopback port, in this process or as the command, and Chromium to visit it."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from graphrec.web.access import Access
from graphrec.web.app import create_app
from graphrec.web.upkeep import Upkeep

PATIENCE = 120
QUIET_FLAGS = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-sandbox",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # routes do not see a worker's WebSockets
]


def client_for(url):
    return httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False)


@contextmanager
def served(graph, every=3600, **access):
    """Gives a client."""
    upkeep = Upkeep(graph, every)
    with socket.create_server(("127.0.0.1", 0)) as listener, upkeep.running():
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(graph, Access(**access), upkeep)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with client_for(f"http://127.0.0.1:{listener.getsockname()[1]}") as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(*words, program=(sys.executable, "-m", "graphrec"), cwd=None, **variables):
    """Runs `graphrec serve`, gives its address, and checks that it ends cleanly."""
    line = [*program, "serve", "--port", "0", *words]
    with subprocess.Popen(
        line, cwd=cwd, env=os.environ | variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
    assert server.returncode == 0


def eventually(holds, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH: install it to test the pages.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)


def confined_page(browser, origin, **settings):
    """A page that can reach `origin` alone, and the list of what else it asked for."""
    context, refused = browser.new_context(service_workers="block", **settings), []

    def decide(route):
        if route.request.url.startswith(f"{origin}/"):
            return route.continue_()
        refused.append(route.request.url)
        return route.abort()

    context.route("**/*", decide)
    context.set_default_timeout(PATIENCE * 500)
    return context.new_page(), refused
