"""The fields of `Options` as command-line options. The everyday ones come first, then the papers'."""

import inspect
from collections.abc import Collection
from typing import Any

from graphrec.cli.options import passed_flag, passed_option
from graphrec.messages import SHIPPED
from graphrec.options import FEATURES, REGIONS, SOURCES, STRATEGIES, Options

_WHOM = "Whom to suggest"
_THESIS = "From the papers: Hannon's content and collaborative strategies"
_FILTER = "From the papers: Garcia and Amatriain's feature-weight filter"


def _field(panel: str, name: str, kind: Any, metavar: str, text: str, *flags: str) -> inspect.Parameter:
    default = getattr(Options, name)
    if isinstance(default, tuple):
        default = ",".join(default)
    elif isinstance(default, float):
        default = f"{default:g}"
    return passed_option(panel, name, kind, metavar, text, *flags, default=default or None)


_ALL = (
    _field(_WHOM, "k", int, "N", "How many accounts to suggest.", "-k", "--k"),
    _field(_WHOM, "offset", int, "N", "Skip the first N, for a later page."),
    _field(_WHOM, "exclude", list[str], "ACCOUNT", "Leave this account out. Can be repeated."),
    _field(_WHOM, "only", list[str], "ACCOUNT", "Choose only among these accounts. Can be repeated."),
    _field(_WHOM, "where", list[str], "NAME=VALUE", "Only accounts with this attribute. Can be repeated."),
    passed_flag(_WHOM, "strangers", "Leave out the user's followers."),
    passed_flag(_WHOM, "bots", "Include bots."),
    passed_flag(_WHOM, "dormant", "Include accounts that have been silent for six months."),
    passed_flag(_WHOM, "niche", "Favour small accounts over celebrities."),
    _field(_WHOM, "interests", str, "WORDS", "The interests of a user who has little history."),
    _field(_WHOM, "like", list[str], "ACCOUNT", "Find more accounts like this one. Can be repeated."),
    _field(_WHOM, "diversity", float, "X", "From 0 (rank by score alone) to 1 (the most varied list)."),
    _field(
        _WHOM,
        "horizon",
        str,
        "NAME",
        "Rank for the user's `next` follow, as `recommend` does, or for the `long` term, as `batch` does.",
    ),
    _field(_WHOM, "messages", str, "NAME", f"The reasons' wording: {', '.join(SHIPPED)}, or a message file."),
    _field(_WHOM, "strategy", str, "NAME", f"How to score accounts: {', '.join(STRATEGIES)}."),
    _field(
        _THESIS,
        "source",
        str,
        "NAME",
        f"Where interests come from: {', '.join(SOURCES)}. By default the first that the store has.",
    ),
    _field(_THESIS, "facet", str, "F1..F7", "For `--strategy facet`: which facet of the user is the query."),
    _field(
        _THESIS,
        "region",
        str,
        "NAME",
        f"For `--strategy facet`: which facets of other accounts are searched: {', '.join(REGIONS)}.",
    ),
    passed_flag(
        _THESIS,
        "profiles_first",
        "For `--strategy facet`: list profiles that use the facet's terms first, and bare ids last.",
    ),
    _field(
        _THESIS,
        "profile",
        str,
        "WHOSE",
        "For `--strategy profile`: whose terms describe an account: user, friends, followers, "
        "or several joined by +.",
    ),
    _field(
        _THESIS,
        "query",
        str,
        "NAME",
        "For `--strategy profile`: search with the user's `own` top terms, or those of their `profile`.",
    ),
    _field(_THESIS, "ids", str, "WHOSE", "For `--strategy collaborative`: compare friends or followers."),
    _field(_THESIS, "text", str, "WORDS", "For `--strategy search`: the words. See also `graphrec search`."),
    _field(_FILTER, "filter", str, "weights", "Keep only accounts that resemble the user's friends."),
    _field(_FILTER, "features", str, "A,B", f"What to compare: any of {', '.join(FEATURES)}."),
    _field(_FILTER, "alpha", float, "X", "The least ratio of followers to follows that counts as popular."),
    _field(_FILTER, "beta1", float, "N", "The fewest posts that count as active."),
    _field(_FILTER, "beta2", float, "N", "The most posts that count as active."),
    _field(_FILTER, "delta", float, "X", "A feature is relevant if this share of the friends have it."),
    _field(_FILTER, "gamma", float, "X", "The share of the relevant features' weight that an account needs."),
)


def scoring_options(*only: str, but: Collection[str] = ()) -> list[inspect.Parameter]:
    """The named options, or all of them, for `with_options`."""
    return [p for p in _ALL if (p.name in only or not only) and p.name not in but]
