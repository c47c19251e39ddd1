"""The default strategy prefers accounts in a language that the user reads."""

import pytest
from snapshots import index_of, lists, pairs


@pytest.mark.parametrize(("own", "theirs"), [("no", "nb"), ("nn-NO", "no"), ("he", "iw"), ("en", "en_GB")])
def test_two_codes_for_one_language_are_one_language(own, theirs):
    languages = {"me": own, "foreign": "ja", "same": theirs}
    users = [{"id": name, "language": code} for name, code in languages.items()]
    index = index_of(pairs("me>a,b a>foreign,same b>foreign"), users=users)
    assert lists(index, ["me"]) == {"me": ["same", "foreign"]}
