"""Asks at a terminal what the undecided parts of an attached graph mean."""

import typer

from graphrec.attaching.mapping_file import MappingFile
from graphrec.cli.terminal import printable, say
from graphrec.errors import InputError
from graphrec.store.attached.site import ENDS, EXCLUSIONS, LABELS, NAMES, SKIPS, TAG_LISTS, Item, escaped

_FLAGS = ("User.private", "User.suspended", "User.discoverable")
_INTRODUCTION = """\
Say what each of these means. Every answer is saved at once.
  ignore    It blocks nobody, and keeps nothing private.
  later     Leave it undecided.
  A name    One of graphrec's, such as BLOCKS or User.private. You are then asked how it is stored.
"""


def ask(mapping: MappingFile) -> None:
    """A path can bring up more questions, about the nodes on it."""
    put_off: set[Item] = set()
    for line in _INTRODUCTION.split("\n") if mapping.account.undecided else ():
        say(line)
    while left := [item for item in mapping.account.undecided if item not in put_off]:
        item, examples = left[0], [each for each in mapping.examples(left[0]) if each]
        say(f"{item}: {mapping.account.totals[item]:,} in the graph. {len(left) - 1} more to decide.")
        if examples:
            say(f"  For example: {' | '.join(examples)}")
        answer = _prompt(
            f"  {', '.join(['ignore', 'later', *_likely_names(mapping, item)])}", "later"
        ).lower()
        if answer in ("later", "l"):
            put_off.add(item)
        elif answer in ("ignore", "i"):
            mapping.ignore([item])
        elif name := {each.lower(): each for each in NAMES}.get(answer):
            _map(mapping, item, name)
        else:
            say(f"  Answer ignore, later or one of: {', '.join(NAMES)}")


def _map(mapping: MappingFile, item: Item, name: str) -> None:
    user, owner = escaped(mapping.store.site.labels["User"]), escaped(item.owner)
    is_of_users = item.owner == mapping.store.site.labels["User"]
    if not item.key:
        form = f"(:{escaped(item.start)})-[:{owner}]->(:{escaped(item.end)})"
        form = item.owner if name in ENDS and item.start == item.end else form
        if form != item.owner:
            rest = f"-[:TYPE]->(:{user})" if name in ENDS else " with {key: value} in a node"
            say(f"  Write a path from the {name.partition('.')[0] if name not in ENDS else 'user who acts'}.")
            say(f"  For example: {form}{rest}")
    elif name in EXCLUSIONS:
        key = escaped(item.key[1:])
        listed = f"(a), (b) WHERE b.{escaped(mapping.store.site.properties['User.id'])} IN a.{key}"
        form = listed if is_of_users else f"()-[r:{owner}]->() WHERE r.{key} = true"
    else:
        form = item.key.removeprefix(".")
        say(f"  Write {form}, or not {form}, or {form} = A|B, or {form} != A|B, or Cypher about `this`.")
    is_whole = bool(item.key) or form == item.owner
    try:
        mapping.map(name, _prompt(f"  {name}", form if is_whole else None))
    except InputError as error:
        say(f"  {error}")


def _likely_names(mapping: MappingFile, item: Item) -> list[str]:
    site = mapping.store.site
    owners = [item.owner] if item.key else [item.start, item.end]
    ours = [name for name in (*LABELS, *ENDS) if {*owners} & {*site.theirs(name)}]
    names = [n for n in (*SKIPS, *TAG_LISTS) if n.partition(".")[0] in ours and (item.key or n in SKIPS)]
    if ours == ["User"] and not item.key and item.start == item.end:
        return ["FOLLOWS", *EXCLUSIONS]
    return [
        *_FLAGS * ("User" in ours or not ours),
        *names,
        *("BLOCKS", "MUTES") * bool({"User", "FOLLOWS"} & {*ours} or not ours),
    ]


def _prompt(text: str, default: str | None) -> str:
    shown = default and printable(default).plain
    return str(typer.prompt(printable(text).plain, default=shown)).strip()
