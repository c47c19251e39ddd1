"""Runs the application with uvicorn. The socket starts to listen only after the warm-up."""

import asyncio
import socket
from collections.abc import Callable

import uvicorn

from graphrec.errors import OptionError
from graphrec.web.app import create_app
from graphrec.web.state import ServerState

BACKLOG = 2048


def bound(host: str, port: int) -> socket.socket:
    """Call it before the index is built, so that a busy port is known at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each answer waits 40 ms for an ACK
    if family == socket.AF_INET6:
        listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise _cannot_listen(host, port, error) from None
    return listener


def run(state: ServerState, listener: socket.socket, listening: Callable[[uvicorn.Server], None]) -> None:
    async def serve() -> None:
        # No access log: the URLs would show who looked at whom.
        config = uvicorn.Config(await create_app(state), log_level="warning", ws="none", backlog=BACKLOG)
        config.load()
        try:
            listener.listen(BACKLOG)
        except OSError as error:  # another program took the port meanwhile
            raise _cannot_listen(state.access.bind, listener.getsockname()[1], error) from None
        server = uvicorn.Server(config)
        listening(server)
        await server.serve([listener])

    asyncio.run(serve())


def _cannot_listen(host: str, port: int, error: OSError) -> OptionError:
    return OptionError(
        f"Cannot listen on {host}, port {port}: {error.strerror}. Pass another --port or --host."
    )
