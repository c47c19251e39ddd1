"""Reads a small TOML file that a site has written by hand."""

import tomllib
from pathlib import Path
from typing import Any

from graphrec.errors import InputError

MAX_BYTES = 500_000


def read_toml(file: Path) -> dict[str, Any]:
    try:
        with file.expanduser().open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes for a file of settings.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not in UTF-8. Save it in that encoding.") from None
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from None
