"""Loads that would leave a wrong value where a rule reads it."""

import numpy as np
import pytest
from networks import stored

from graphrec.attributes import parsed
from graphrec.errors import InputError


@pytest.fixture
def load(graph, tmp_path):
    def run(rows, **options):
        (tmp_path / "members.csv").write_text(rows.replace(" ", "\n"))
        graph.load(tmp_path / "members.csv", **options)
        return {row["id"]: parsed(row["attributes"]) for row in stored(graph, "users")["users"]}

    return run


def test_a_column_that_a_rule_names_is_never_passed_over(graph, load):
    load("id,minor ana,no bo,no", attributes=["minor"])
    graph.set_rules({"same": ["minor"]})
    with pytest.raises(InputError, match="Give --attribute minor"):
        load("id,bio,Minor bo,hi,yes")
    assert load("id,bio bo,hi")["bo"] == {"minor": "false"}


def test_two_values_for_one_user_are_refused(load):
    with pytest.raises(InputError, match="give `ana` both `w1` and `w2` as `team`"):
        load("id,team ana,w1 bo,w1 ana,w2", attributes=["team"])
    assert load("id,team ana,w1 ana,w1 ana,", attributes=["team"]) == {"ana": {"team": "w1"}}


def test_the_stored_values_tell_whether_a_letter_is_a_yes_or_no(load):
    names = ["minor", "grade"]
    load("id,minor,grade ana,t,A bo,f,B", attributes=names)
    later = load("id,minor,grade cy,f,F dee,f,T", attributes=names)
    assert later["cy"] == {"minor": "false", "grade": "F"}


def test_an_event_takes_a_value_from_a_frame(embedded):
    embedded.record([{"type": "user", "user": "ana", "attributes": {"minor": np.True_, "team": np.int64(3)}}])
    assert parsed(stored(embedded, "users")["users"][0]["attributes"]) == {"minor": "true", "team": "3"}
