"""Asks at a terminal what the undecided parts of an attached graph mean."""

import typer

from graphrec.attaching.mapping_file import MappingFile
from graphrec.cli.terminal import printable, say
from graphrec.errors import InputError
from graphrec.store.attached.site import (
    ENDS,
    EXCLUSIONS,
    FLAGS,
    LABELS,
    NAMES,
    SKIPS,
    TAG_LISTS,
    Direction,
    Item,
    Site,
    escaped,
)
from graphrec.store.attached.values import is_permission

_FLAGS = ("User.private", "User.suspended", "User.discoverable")
_VERBS = {"User.hides_follows": "hides the follows of", "User.indexable": "hides the posts of"}
_INTRODUCTION = """\
Say what each of these means. Every answer is saved at once.
  ignore    It blocks nobody, and keeps nothing private.
  later     Leave it undecided.
  A name    One of graphrec's, such as BLOCKS or User.private. You are then asked how it is stored.
"""


def ask(mapping: MappingFile) -> None:
    """A path can bring up more questions, about the nodes on it."""
    put_off: set[Item] = set()
    for line in _INTRODUCTION.split("\n") if mapping.inventory.undecided else ():
        say(line)
    while left := [item for item in mapping.inventory.undecided if item not in put_off]:
        item, examples = left[0], [each for each in mapping.examples(left[0]) if each]
        say(f"{item}: {mapping.inventory.totals[item]:,} in the graph ({len(left)} left to decide)")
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
        mapping.save()


def effect(flag: str, count: int, total: int) -> str:
    verb = "leaves out" if flag.endswith(".skip") else _VERBS.get(flag, "hides")
    return f"{flag} {verb} {count:,} of {total:,}{' accounts' * flag.startswith('User.')}."


def _map(mapping: MappingFile, item: Item, name: str) -> None:
    site, owner, key = mapping.store.site, escaped(item.owner), item.key.removeprefix(".")
    default = ""
    if not key and name in ENDS and item.start == item.end:
        default = item.owner
    elif not key:
        say(f"  Write the path, such as {_path_like(site, item, name)}")
    elif name in EXCLUSIONS and item.owner == site.labels["User"]:
        default = f"(a), (b) WHERE b.{escaped(site.properties['User.id'])} IN a.{escaped(key)}"
    elif name in EXCLUSIONS:
        default = f"()-[r:{owner}]->() WHERE r.{escaped(key)} = true"
    else:
        default = "" if is_permission(name) else key  # `hide_me` would mean the opposite
        if name in (*FLAGS, *SKIPS):
            say(f"  Say when {name} is true: `{key}`, `not {key}`, `{key} = A|B`, or Cypher about `this`.")
    try:
        if value := _prompt(f"  {name}", default):
            mapping.map(name, value)
            if counts := mapping.hidden([name]).get(name):
                say(f"  {effect(name, *counts)}")
    except InputError as error:
        say(f"  {error}")


def _path_like(site: Site, item: Item, name: str) -> str:
    ours = site.labels.get(name.partition(".")[0], site.labels["User"])
    other, way = (item.end, Direction.FORWARD) if item.start == ours else (item.start, Direction.BACKWARD)
    step = way.value.format(f"[:{escaped(item.owner)}]") + f"(:{escaped(other)} {{KEY: VALUE}})"
    return f"(this){step}" + f"-[:TYPE]->(:{escaped(ours)})" * (name in EXCLUSIONS)


def _likely_names(mapping: MappingFile, item: Item) -> list[str]:
    site, owners = mapping.store.site, {item.owner} if item.key else {item.start, item.end}
    if not item.key and owners == {site.labels["User"]}:
        return ["FOLLOWS", *EXCLUSIONS]
    ours = [name for name in (*LABELS, *ENDS) if owners & {*site.theirs(name)}] or ["User"]
    names = [*_FLAGS, *SKIPS, *(TAG_LISTS if item.key else ())]
    exclusions = ["BLOCKS", "MUTES"] if "User" in ours or "FOLLOWS" in ours else []
    return [*(name for name in names if name.partition(".")[0] in ours), *exclusions]


def _prompt(text: str, default: str) -> str:
    answer = typer.prompt(printable(text).plain, printable(default).plain, show_default=bool(default))
    return str(answer).strip()
