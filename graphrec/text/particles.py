"""Korean particles, which are written joined to their noun. Only a dictionary tells them from its end."""

from functools import cache
from typing import Any

import regex

from graphrec.extras import MissingExtraError, require

_HANGUL = regex.compile(r"\p{Hangul}$")


def without_particles(word: str) -> str:
    """야구를 is 야구, and 고양이 stays whole. Without the `korean` extra, every word does."""
    if not _HANGUL.search(word) or not (analyser := _analyser()):
        return word
    tokens = analyser.tokenize(word)
    while len(tokens) > 1 and tokens[-1].tag.startswith("J"):  # the tags of particles
        tokens.pop()
    return word[: tokens[-1].end]


@cache
def _analyser() -> Any:
    try:
        kiwi = require("kiwipiepy", "korean")
    except MissingExtraError:
        return None
    # The dictionaries of names and typos would double its memory.
    return kiwi.Kiwi(num_workers=1, load_default_dict=False, load_typo_dict=False, load_multi_dict=False)
