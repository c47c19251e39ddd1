"""The commands that record one user's decision about an account."""

from typing import Annotated

from graphrec.cli.options import AccountArgument, DbOption, UserArgument, flag
from graphrec.cli.shared import opened
from graphrec.cli.terminal import say


def follow(user: UserArgument, other: AccountArgument, db: DbOption = None) -> None:
    """Record a follow in the store. Nothing is sent to any service."""
    with opened(db, quiet=True) as graph:
        say(f"{user} {'now' if graph.follow(user, other) else 'already'} follows {other}.")


def unfollow(user: UserArgument, other: AccountArgument, db: DbOption = None) -> None:
    """Record an unfollow. The account is then not suggested for six months."""
    with opened(db, quiet=True) as graph:
        say(f"{user} {'no longer follows' if graph.unfollow(user, other) else 'did not follow'} {other}.")


def dismiss(
    user: UserArgument,
    other: AccountArgument,
    undo: Annotated[bool, flag("--undo", "Let the account be suggested again.")] = False,
    db: DbOption = None,
) -> None:
    """Never suggest this account to this user again."""
    with opened(db, quiet=True) as graph:
        changed = graph.dismiss(user, other, undo)
    undone = "is no longer" if changed else "was not"
    say(f"{other} {undone if undo else 'is'} dismissed for {user}.")
