"""Who-to-follow suggestions, each with its reason. Start with `graphrec.connect`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphrec.errors import GraphrecError
from graphrec.options import Options
from graphrec.version import version as _version

if TYPE_CHECKING:
    from graphrec.client import Graph, connect
    from graphrec.interop.networkx_graphs import from_networkx, to_networkx

__all__ = ["Graph", "GraphrecError", "Options", "connect", "from_networkx", "to_networkx"]

# Imported on first use, so that `graphrec --help` is quick.
_LAZY = {"Graph": "graphrec.client", "connect": "graphrec.client"}
_LAZY |= dict.fromkeys(("from_networkx", "to_networkx"), "graphrec.interop.networkx_graphs")


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return _version()
    if name not in _LAZY:
        raise AttributeError(f"module 'graphrec' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
