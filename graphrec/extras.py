"""The optional libraries, each imported when it is first needed."""

from importlib import import_module
from typing import Any

from graphrec.errors import GraphrecError


class MissingExtraError(GraphrecError, ImportError):
    """An optional part of graphrec is not installed."""


def require(module: str, extra: str | None = None) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {module}. Run: pip install 'graphrec[{extra or module}]'"
        ) from error
