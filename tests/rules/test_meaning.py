"""What a rule means for one user and one account. Every expected value is by hand."""

import pytest

from graphrec.attributes import value_of
from graphrec.errors import OptionError
from graphrec.options import Options
from graphrec.rules_file import as_stored, from_stored, rules_of

MINORS = {"never": [{"user": {"minor": "false"}, "account": {"minor": "true"}}]}


def bars(settings, name, own, theirs):
    held = ({} if value is None else {name: value_of(value)} for value in (own, theirs))
    return rules_of(settings).bar(*held)


@pytest.mark.parametrize(
    ("own", "theirs", "is_barred"),
    [
        ("w1", "w1", False),
        ("w1", "W1", True),
        (7, "7", False),
        (7.0, 7, False),
        ("7.0", 7, False),
        ("007", "7", True),
        ("w1", None, True),
        (None, "w1", True),
        (None, None, True),
        ("Yes", True, False),
        (1, True, False),
        ("F", "N", True),
        ("é", "e\u0301", False),
    ],
)
def test_same_wants_one_value_that_both_have(own, theirs, is_barred):
    assert bars({"same": ["workspace"]}, "workspace", own, theirs) is is_barred


@pytest.mark.parametrize("adult", [False, "no", "NO", "N", "f", 0, "0.0", None, "unknown"])
@pytest.mark.parametrize("minor", [True, "YES", "y", "t", 1, None, "ja"])
def test_never_is_met_by_any_spelling_and_by_what_is_unknown(adult, minor):
    assert bars(MINORS, "minor", adult, minor)
    assert not bars(MINORS, "minor", "yes", minor) and not bars(MINORS, "minor", adult, "N")


def test_a_never_rule_needs_all_its_conditions_and_any_of_a_lists_values():
    rules = rules_of({"never": [{"account": {"country": ["NO", "SE"], "plan": "trial"}}]})
    accounts = [("NO", "trial"), ("SE", "trial"), ("DE", "trial"), ("NO", "paid")]
    assert [rules.bar({}, {"country": c, "plan": p}) for c, p in accounts] == [True, True, False, False]


def test_two_attributes_under_same_do_not_run_together():
    assert rules_of({"same": ["a", "b"]}).bar({"a": "x,", "b": "y"}, {"a": "x", "b": ",y"})


def test_rules_come_back_from_the_store_as_they_went_in():
    boost = {"account": {"joined_within_days": 30, "plan": ["pro", "team"]}, "factor": 2.5}
    rules = rules_of(MINORS | {"same": ["workspace"], "max_share": 0.2, "boost": [boost]})
    assert from_stored(as_stored(rules)) == rules


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sames": ["a"]}, "Did you mean `same`"),
        ({"max_share": 20}, "at most 1, not 20"),
        ({"max_share": 0}, "above 0"),
        ({"never": [{}]}, "number 1 would hide everyone"),
        ({"never": [{"users": {"a": "b"}}]}, "Did you mean `user`"),
        ({"never": [{"account": {"a": ""}}]}, "needs a value"),
        ({"never": [{"account": {"a": "b"}, "max_share": 0.2}]}, "Move it above"),
        ({"never": [{"account": {"joined_within_days": 3}}]}, r"only for \[\[boost"),
        ({"boost": [{"account": {"a": "b"}}]}, "`factor` of"),
        ({"boost": [{"factor": 2}]}, "needs conditions"),
    ],
)
def test_a_mistake_is_named(settings, cause):
    with pytest.raises(OptionError, match=cause):
        rules_of(settings)


def test_a_request_gives_no_rules_and_where_reads_as_typed():
    with pytest.raises(OptionError, match="no option `rules`"):
        Options.of(rules=rules_of({}))
    typed = Options.of(where=["country=DE", "country = AT", "url=a=b"])
    assert typed == Options.of(where={"country": ["AT", "DE"], "url": "a=b"})
    with pytest.raises(OptionError, match="NAME=VALUE"):
        Options.of(where=["DE"])
