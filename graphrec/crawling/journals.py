"""The resume files of unfinished crawls: one page to a line, readable only by their owner."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import IO

from platformdirs import user_state_path

from graphrec.errors import GraphrecError


def folder() -> Path:
    return user_state_path("graphrec") / "crawls"


def open_private(path: Path, mode: str) -> IO[bytes]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return open(path, f"{mode}b", opener=lambda path, flags: os.open(path, flags, 0o600))


def forget(ids: Collection[str]) -> bool:
    """Drops every page that names one of these accounts, and says whether there was any."""
    # A crawl keys accounts by DID or address. Any other id could match only by chance.
    crawled = [re.escape(json.dumps(id)[1:-1]) for id in ids if id.startswith("did:") or "@" in id]
    if not crawled:
        return False
    named = re.compile(f'["/ ]({"|".join(crawled)})["/ ]'.encode())
    try:
        return any([_drop_lines(path, named) for path in folder().glob("*.jsonl")])  # noqa: C419
    except OSError as error:
        raise GraphrecError(f"Cannot erase from {error.filename}: {error.strerror}. Delete it.") from error


def _drop_lines(path: Path, named: re.Pattern[bytes]) -> bool:
    lines = path.read_bytes().split(b"\n")
    kept = [line for line in lines if not named.search(line)]
    if len(kept) < len(lines):
        with open_private(path, "w") as file:
            file.write(b"\n".join(kept))
    return len(kept) < len(lines)
