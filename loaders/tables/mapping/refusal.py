"""The error for a file whose meaning is not certain. It shows the columns, and the user chooses."""

from collections.abc import Sequence

from graphrec.errors import InputError
from graphrec.tables import Table
from graphrec.text.secret_names import is_secret

from ...decoding import show
from ..raw_table import RawTable
from .names import INPUT_TABLES, known_names, name_key, needed_columns

_MAX_COLUMNS, _MAX_EXAMPLE_LENGTH = 100, 24


def refusal(raw: RawTable, cause: str, tables: Sequence[Table]) -> InputError:
    """`tables` are those that the file may hold, if anything says so."""
    if raw.hand_editable and raw.has_header and not known_names() & set(map(name_key, raw.header)):
        cause += " (add --no-header if the first row is data)"
    columns = [_with_examples(raw, at) for at in range(len(raw.header))[:_MAX_COLUMNS]]
    roles = "; ".join(f"{table.name}: {', '.join(needed_columns(table))}" for table in tables or INPUT_TABLES)
    return InputError(
        f"{raw.name}: {cause}. Its columns: {'; '.join(columns)}{'; ...' * (len(raw.header) > _MAX_COLUMNS)}."
        f" Say what they mean with --table TABLE and --column ROLE=NAME. The roles needed are, for {roles}."
    )


def _with_examples(raw: RawTable, at: int) -> str:
    key, cells = name_key(raw.header[at]), list(dict.fromkeys(filter(None, raw.cells(at))))[:3]
    short = (cell[:_MAX_EXAMPLE_LENGTH] + "..." * (len(cell) > _MAX_EXAMPLE_LENGTH) for cell in cells)
    examples = "not shown" if is_secret(key) else ", ".join(map(show, short)) or "empty"
    is_post = key in ("postid", "tweetid")
    return f"{show(raw.header[at])} ({examples})" + ", which names a post, not an account" * is_post
