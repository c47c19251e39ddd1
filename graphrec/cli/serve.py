"""The `serve` command."""

import gc
import os
import secrets
import signal
from contextlib import AbstractContextManager, suppress
from typing import Annotated

import typer

from graphrec.cli.options import DbOption, IndexDirOption, flag, option
from graphrec.cli.terminal import TerminalProgress, say
from graphrec.errors import OptionError
from graphrec.extras import require
from graphrec.messages import SHIPPED, read_messages
from graphrec.progress import SILENT, Advance
from graphrec.web.access import READ_TOKEN_VARIABLE, TOKEN_VARIABLE, Access

_EVERY_ADDRESS = ("0.0.0.0", "::")


class _StartupProgress(TerminalProgress):
    """Shows the steps of the first index only. Later ones would fill the log."""

    serving = False

    def step(self, label: str, total: int | None = None) -> AbstractContextManager[Advance]:  # type: ignore[override]
        return SILENT.step(label) if self.serving else super().step(label, total)


def serve(
    host: Annotated[str, option("ADDRESS", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 for any free one.")
    ] = 8000,
    allow_host: Annotated[
        list[str] | None, option("NAME", "A host name by which clients reach this server. Can be repeated.")
    ] = None,
    no_token: Annotated[
        bool, flag("--no-token", "Let every program on this machine read and write as anyone.")
    ] = False,
    read_only: Annotated[bool, flag("--read-only", "Refuse events and feedback.")] = False,
    refresh: Annotated[
        int, typer.Option(metavar="N", min=1, help="Seconds between comparisons of the index with the store.")
    ] = 300,
    messages: Annotated[
        str | None, option("NAME", f"The reasons' default wording: {', '.join(SHIPPED)}, or a message file.")
    ] = None,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
) -> None:
    """Run the web app and its JSON API."""
    for needed in ("uvicorn", "fastapi", "prometheus_client"):
        require(needed, "serve")
    from graphrec.client import connect
    from graphrec.web import server
    from graphrec.web.index_refresher import IndexRefresher
    from graphrec.web.state import ServerState

    token, read_token = os.environ.get(TOKEN_VARIABLE), os.environ.get(READ_TOKEN_VARIABLE)
    has_own_token = token is not None or read_token is not None
    if no_token and has_own_token:
        raise OptionError(
            f"A token is set in {TOKEN_VARIABLE} or {READ_TOKEN_VARIABLE}. Unset it, or leave out --no-token."
        )
    run_token = None if no_token or has_own_token else secrets.token_hex(24)
    access = Access(host, allow_host or (), run_token or token, read_token, read_only)
    wording = read_messages(messages) if messages else None
    progress = _StartupProgress()

    def announce(_: object) -> None:
        progress.serving = True
        gc.freeze()  # otherwise each full collection scans all imported objects, and stalls a request
        if host in _EVERY_ADDRESS and not allow_host:
            say("Other machines are refused until --allow-host gives the name they use.", stderr=True)
        # The token is in the fragment, which browsers do not send, so it reaches no proxy's log.
        fragment = f"#token={run_token}" if run_token else ""
        say(f"Serving {graph.store.name} at http://{access.url_host}:{listener.getsockname()[1]}/{fragment}")
        if run_token:
            say(f"The link holds this run's token. For one that lasts, set {TOKEN_VARIABLE}.", stderr=True)

    with server.bound(host, port) as listener, connect(db, index_dir=index_dir, progress=progress) as graph:
        refresher = IndexRefresher(graph, refresh, expires=not read_only)
        with refresher.running(), suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # to end as cleanly as by Ctrl-C
            server.run(ServerState(access, refresher, wording), listener, announce)
