"""The commands that suggest accounts, and explain them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphrec.cli.options import (
    AccountArgument,
    DbOption,
    IndexDirOption,
    JsonFlag,
    UserArgument,
    option,
    passed_option,
    with_options,
)
from graphrec.cli.scoring_options import scoring_options
from graphrec.cli.shared import opened, show_suggestions
from graphrec.cli.terminal import say, show_json, show_table
from graphrec.errors import OptionError
from graphrec.options import FACETS, FILTER_OPTIONS
from graphrec.results import Profile, Suggestions

if TYPE_CHECKING:
    from graphrec.client import Graph

_TERMS_SHOWN = 12
# What `search` and `similar` both take.
_LIST_OPTIONS = (
    passed_option(None, "user", str, "USER", "Leave out accounts that this user follows or must not see."),
    *scoring_options("k", "offset", "exclude", "only", "where", "bots", "dormant", "strangers", "diversity"),
    *scoring_options("messages"),
)


@with_options(*scoring_options())
def recommend(
    user: Annotated[
        str | None, typer.Argument(help="The user's id or handle. Optional with --interests or --like.")
    ] = None,
    out: Annotated[Path | None, option("FILE", "Also save the suggestions in this file.")] = None,
    format: Annotated[
        str | None, option("NAME", "The format of --out: csv, parquet, jsonl or mastodon.")
    ] = None,
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Suggest accounts for one user, each with its reason."""
    from graphrec.files import output

    if user is None and not (options["interests"] or options["like"]):
        raise OptionError("Name a user, or give --interests or --like.")
    if format and not out:
        raise OptionError("--format is the format of --out. Give both.")
    with opened(db, index_dir) as graph:
        suggestions = graph.recommend(user, **options)
        if out:
            output.write_suggestions(out, suggestions, format)
        advice = "Nobody is left to suggest this way. Load more follows, or try other options."
        _show(graph, user, suggestions, as_json, advice)


@with_options(
    passed_option(None, "source", str, "NAME", "Search only tags, lists or tweets."), *_LIST_OPTIONS
)
def search(
    text: Annotated[list[str], typer.Argument(help="Interests, such as: jazz cycling.")],
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Find accounts by their interests."""
    with opened(db, index_dir) as graph:
        suggestions = graph.search(" ".join(text), **options)
        _show(graph, options["user"], suggestions, as_json, "No account matches. Try other or more words.")


@with_options(*_LIST_OPTIONS)
def similar(
    account: AccountArgument,
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Find accounts that are like a given one."""
    with opened(db, index_dir) as graph:
        suggestions = graph.similar(account, **options)
        _show(graph, options["user"], suggestions, as_json, "No similar account can be shown.")


@with_options(*scoring_options(but=("offset",)))
def why(
    user: UserArgument,
    other: AccountArgument,
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Say why an account is suggested to a user, or why it is not."""
    with opened(db, index_dir) as graph:
        answer = graph.why(user, other, **options)
    place = f"Suggestion {answer.rank}" if answer.rank else "Eligible, but far down"
    verdict = place if answer.eligible else "Not suggested"
    show_json(answer) if as_json else say(f"{verdict}: {answer.reason}.")


@with_options(*scoring_options("source", *FILTER_OPTIONS, but=("gamma", "features")))
def profile(
    user: UserArgument,
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Show a user's interests by facet, and their feature weights."""
    with opened(db, index_dir) as graph:
        found = graph.profile(user, **options)
    if as_json:
        return show_json(found)
    say(f"{found.handle or found.id} follows {found.friends:,} and has {found.followers:,} followers here.\n")
    show_table(("facet", "held by", "size", f"top {found.source}"), _facet_rows(found), right=("size",))
    say("")
    return show_table(
        ("feature", "weight", "relevant", "personal threshold"), _weight_rows(found), right=("weight",)
    )


def _show(graph: "Graph", user: str | None, suggestions: Suggestions, as_json: bool, when_empty: str) -> None:
    show_suggestions(suggestions, as_json)
    if suggestions:
        if words := " or ".join(f"`{word}`" for word in suggestions.unmatched):
            say(f"Nobody to suggest matches {words}.", stderr=True)
        return
    if lacking := graph.lacking_attributes(user):
        who, advice = ("A visitor", "Name a user") if user is None else ("This user", "Give them one")
        when_empty = f"{who} has no `{lacking[0]}`, so the rule `same` shows them nobody. {advice}."
    say(when_empty, stderr=True)


def _facet_rows(found: Profile) -> Iterator[list[object]]:
    for name, terms in found.facets.items():
        sides = [
            side for side, has in zip(("user", "friends", "followers"), FACETS[name], strict=True) if has
        ]
        yield [name, ", ".join(sides), f"{len(terms):,}", ", ".join(found.topics[name][:_TERMS_SHOWN])]


def _weight_rows(found: Profile) -> Iterator[list[object]]:
    for name, feature in found.weights.items():
        span = f"from {feature.low:,.6g}" + (f" to {feature.high:,.6g}" if feature.high is not None else "")
        threshold = "the same" if name == "location" else span
        weight = "unknown" if feature.weight is None else f"{feature.weight:.2f}"
        yield [name, weight, "yes" if feature.relevant else "no", threshold if feature.relevant else ""]
