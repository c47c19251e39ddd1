"""The TOML file that names a database, and gives a query for each table."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from urllib.parse import unquote

from graphrec.errors import InputError
from graphrec.reading import ReadOptions, Source
from graphrec.tables import TABLES

from ..decoding import head_text, show

MAX_SIZE = 60_000


@dataclass(frozen=True)
class DatabaseKind:
    name: str
    settings: tuple[str, ...]
    example_uri: str
    example_query: str
    password_advice: str


NEO4J = DatabaseKind(
    "Neo4j",
    ("uri", "username", "database", "mapping"),
    "bolt://HOST:7687",
    "MATCH ... RETURN ...",
    "Set NEO4J_SOURCE_PASSWORD",
)
POSTGRESQL = DatabaseKind(
    "PostgreSQL",
    ("uri", "mapping"),
    "postgresql://USER@HOST/DATABASE",
    "SELECT ... FROM ...",
    "Set PGPASSWORD or use ~/.pgpass",
)


def kind_of(given: Mapping[str, Any]) -> DatabaseKind:
    """A file without an address is for Neo4j, whose address can come from the environment."""
    return POSTGRESQL if str(given.get("uri")).startswith(("postgresql://", "postgres://")) else NEO4J


def parse(source: Source, options: ReadOptions) -> dict[str, Any]:
    """The file's content, which holds no password, so that messages can quote it."""
    if len(source.head) > MAX_SIZE:
        raise InputError(f"{source.name} is over the limit of {MAX_SIZE:,} bytes for a mapping file.")
    try:
        given = tomllib.loads(head_text(source, options))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid TOML: {error}.") from None
    if "password" in given or _holds_password(str(given.get("uri"))):
        raise InputError(
            f"{source.name}: keep the password out of the file. {kind_of(given).password_advice}."
        )
    return given


def _holds_password(uri: str) -> bool:
    """A password may hold an unescaped `/` or `?`, at which a URL parser would end it."""
    rest = re.sub(r"^[\w+]+://|[?&]user=[^&]*", "", uri)  # a user's name may hold an `@`
    return bool(re.search(":.*@", rest, re.DOTALL) or re.search(r"(?i)password\s*=", unquote(uri)))


def settings_and_queries(name: str, given: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The queries are those of the included `mapping`, overridden by those under `[tables]`."""
    kind, settings = kind_of(given), dict(given)
    queries = settings.pop("tables", {})
    for key, value in settings.items():
        if key not in kind.settings or not isinstance(value, str):
            raise InputError(
                f"{name}: {show(key)} is not a setting with a value in quotes. With an address such as "
                f"{kind.example_uri}, the settings are {', '.join(kind.settings)}; queries go under [tables]."
            )
    if isinstance(queries, dict) and "mapping" in settings:
        queries = _included(name, kind, settings["mapping"]) | queries
    if not queries or not isinstance(queries, dict):
        raise InputError(f'{name} has no queries. Add [tables], with follows = "{kind.example_query}".')
    for table, query in queries.items():
        if table not in TABLES or not isinstance(query, str):
            raise InputError(
                f"{name}: {show(table)} under [tables] is not a table with a query in quotes. "
                f"The tables are {', '.join(TABLES)}; settings go above [tables]."
            )
    return settings, queries


def _included(name: str, kind: DatabaseKind, wanted: str) -> dict[str, str]:
    included = {
        file.name.removesuffix(".toml"): (each, file)
        for each in (NEO4J, POSTGRESQL)
        for file in (files(__package__) / "mappings" / each.name.lower()).iterdir()
    }
    if wanted not in included:
        raise InputError(f"{name}: there is no mapping {show(wanted)}. Included: {', '.join(included)}.")
    needed, file = included[wanted]
    if needed is not kind:
        raise InputError(
            f'{name}: the mapping {show(wanted)} reads {needed.name}. Set uri = "{needed.example_uri}".'
        )
    return dict(tomllib.loads(file.read_text("utf-8"))["tables"])
