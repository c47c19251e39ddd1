"""Names are found however their letters are typed."""

from networks import store
from web.serving import get, ids, served


def test_a_letter_may_be_typed_bare_or_spelled_out(embedded):
    names = {"1": "Jürgen Müller", "2": "Søren ÅBERG", "3": "Manuel Muller", "4": "Ko\u0308nig"}
    store(embedded, users=[{"id": id, "name": name} for id, name in names.items()])
    cases = {
        "Mueller": ["1"],
        "Muller": ["1", "3"],
        "Müller": ["1", "3"],
        "jurgen mueller": ["1"],
        "Soeren Aaberg": ["2"],
        "koenig": ["4"],
        "Manul": [],
    }
    with served(embedded) as api:
        assert {typed: ids(get(api, "people", q=typed)) for typed in cases} == cases
