"""The `serve` command."""

import gc
import os
import secrets
import signal
from contextlib import AbstractContextManager, suppress
from typing import Annotated

import typer

from graphrec.cli.shared import Db, IndexDir
from graphrec.cli.terminal import TerminalProgress, say
from graphrec.errors import OptionError
from graphrec.extras import require
from graphrec.progress import SILENT, Advance
from graphrec.web.access import READ_TOKEN, TOKEN, Access

_EVERY_ADDRESS = ("0.0.0.0", "::")


class _StartProgress(TerminalProgress):
    """Shows the steps of the first index only. Later ones would fill the log."""

    serving = False

    def step(self, label: str, total: int | None = None) -> AbstractContextManager[Advance]:  # type: ignore[override]
        return SILENT.step(label) if self.serving else super().step(label, total)


def serve(
    host: Annotated[str, typer.Option(help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that clients call this server by. Can be repeated.")
    ] = None,
    no_token: Annotated[
        bool, typer.Option("--no-token", help="Let every program on this machine read and write as anyone.")
    ] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="Take no events or feedback.")] = False,
    refresh: Annotated[int, typer.Option(min=1, help="Seconds between checks of the whole store.")] = 300,
    db: Db = None,
    index_dir: IndexDir = None,
) -> None:
    """Run the web app and its JSON API."""
    for needed in ("uvicorn", "fastapi", "prometheus_client"):
        require(needed, "serve")
    from graphrec.client import connect
    from graphrec.web import server
    from graphrec.web.index_refresher import IndexRefresher
    from graphrec.web.state import ServerState

    token, read_token = os.environ.get(TOKEN), os.environ.get(READ_TOKEN)
    is_set = token is not None or read_token is not None
    if no_token and is_set:
        raise OptionError(f"A token is set in {TOKEN} or {READ_TOKEN}. Unset it, or leave out --no-token.")
    made = None if no_token or is_set else secrets.token_hex(24)
    access = Access(host, allow_host or (), made or token, read_token, read_only)
    progress = _StartProgress()

    def announce(_: object) -> None:
        progress.serving = True
        gc.freeze()  # or each full collection would stall an answer to go through all that was imported
        if host in _EVERY_ADDRESS and not allow_host:
            say("Other machines are refused until --allow-host gives the name they use.", aside=True)
        # In the fragment, which a browser sends to no server and no proxy's log.
        link = f"http://{access.url_host}:{listener.getsockname()[1]}/" + (f"#token={made}" if made else "")
        say(f"Serving {graph.store.name} at {link}")
        if made:
            say(f"The link holds this run's token. For one that lasts, set {TOKEN}.", aside=True)

    with server.bound(host, port) as listener, connect(db, index_dir=index_dir, progress=progress) as graph:
        refresher = IndexRefresher(graph, refresh, expires=not read_only)
        with refresher.running(), suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # to end as cleanly as by Ctrl-C
            server.run(ServerState(access, refresher), listener, announce)
