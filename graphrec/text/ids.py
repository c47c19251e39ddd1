"""The one spelling of an id, however it comes in, and the hashes by which a forgotten one is known."""

import hashlib
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

NO_BREAK_SPACES = "\u00a0\u2007\u202f"
PADDING = f" \t\n\x1a{NO_BREAK_SPACES}\u2002\u2003\u2009\u200b\u200e\u200f\u2060\u3000\ufeff"
"""What shows as nothing around a value."""

# ="007" and '007 keep an id from becoming a number; b'7' is Python's, ObjectId MongoDB's.
_WRAPPED = re.compile(r"""=?"([^"]*)"|b?'([^']*)'|'([0-9]+)|ObjectId\(["']?(\w+)["']?\)""", re.ASCII)
_MAY_CHANGE = r"""[^!-~]|["'(]"""
_SPACES = str.maketrans(NO_BREAK_SPACES, " " * len(NO_BREAK_SPACES))


def canonical(text: str) -> str:
    """Without padding or quotes, and with accents composed. It changes nothing the second time."""
    text = unicodedata.normalize("NFC", text).strip(PADDING).translate(_SPACES)
    wrapped = _WRAPPED.fullmatch(text)
    return canonical("".join(wrapped.groups(""))) if wrapped else text


def all_canonical(ids: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pc.all(pc.ascii_is_alnum(ids), min_count=0).as_py():
        return ids
    if not pc.any(pc.match_substring_regex(ids, _MAY_CHANGE)).as_py():
        return ids
    distinct = pc.unique(ids).drop_null()
    return pa.array(map(canonical, distinct.to_pylist()), pa.string()).take(pc.index_in(ids, distinct))


def digest(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()


def digests(id: str) -> set[str]:
    """Any of them marks the id as forgotten: format 1 hashed accents as a file spelt them."""
    return {digest(id), digest(unicodedata.normalize("NFD", id))}


def may_be_handle(name: str) -> bool:
    """Digits alone are an id, known or not. As a handle they need their `@`."""
    return not (name.isascii() and name.isdecimal())
