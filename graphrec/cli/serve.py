"""The `serve` command."""

import os
import signal
import socket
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
    host: Annotated[
        str, typer.Option(help=f"Where to listen. Beyond this machine it needs {TOKEN} or {READ_TOKEN}.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name that clients call this server by. Can be repeated.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Take no feedback.")] = False,
    refresh: Annotated[int, typer.Option(min=1, help="Seconds between checks of the whole store.")] = 300,
    db: Db = None,
    index_dir: IndexDir = None,
) -> None:
    """Run the web app and its JSON API."""
    uvicorn, _ = require("uvicorn", "serve"), require("fastapi", "serve")
    from graphrec.client import connect
    from graphrec.web.app import create_app
    from graphrec.web.upkeep import Upkeep

    access = Access(host, allow_host or (), os.environ.get(TOKEN), os.environ.get(READ_TOKEN), read_only)
    progress = _StartProgress()
    with _listener(host, port) as listener, connect(db, index_dir=index_dir, progress=progress) as graph:
        upkeep = Upkeep(graph, refresh)
        with upkeep.running(), suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # to end as cleanly as by Ctrl-C
            progress.serving = True
            # No access log: the addresses say who looked at whom.
            config = uvicorn.Config(create_app(graph, access, upkeep), log_level="warning", ws="none")
            if host in _EVERY_ADDRESS and not allow_host:
                say("Other machines are refused until --allow-host gives the name they use.", aside=True)
            say(f"Serving {graph.store.name} at http://{access.url_host}:{listener.getsockname()[1]}/")
            uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    """Opened before the index is built, so that a busy port is known at once."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise OptionError(
            f"Cannot listen on {host}, port {port}: {cause}. Pass another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
    return listener
