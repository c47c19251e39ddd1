"""The statements in `cypher/`, by path without the suffix."""

from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    return files("graphrec.cypher").joinpath(f"{name}.cypher").read_text(encoding="utf-8")


def schema_statements(engine: str) -> list[str]:
    return [part for part in statement(f"{engine}/schema").split(";") if part.strip()]
