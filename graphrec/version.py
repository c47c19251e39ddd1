"""The release of graphrec. Its number stands only in `pyproject.toml`."""

from functools import cache


@cache
def version() -> str:
    from importlib import metadata  # slow to import

    return metadata.version("graphrec")
