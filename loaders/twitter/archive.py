"""The archive that X gives an account's owner: a zip, its unpacked folder, or single files from it."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from graphrec.errors import InputError, OptionError
from graphrec.reading import Job, ReadOptions, Source, check_expansion

from ..batching import checked_id
from ..decoding import decoded, head_text
from ..json_records import JsonObject, json_documents
from ..saved_api_output import feed
from .long_posts import LongPosts
from .page_relations import numeric_id, user_relation
from .parser import TwitterParser

_ACCOUNT_LISTS = {"following": "following", "follower": "followers", "block": "blocking", "mute": "muting"}
"""For each of the archive's lists of accounts, the API endpoint that gives the same list."""
_READ_ORDER = ("account", "protected_history", "profile", *_ACCOUNT_LISTS, "note_tweet", "tweet", "tweets")
"""No other file is opened: not direct messages, nor deleted or Circle tweets."""
_FILE = re.compile(r"([a-z-]+?)(?:-part\d+)?\.js")
_START = re.compile(r"\s*window\.(?:YTD\.(\w+)\.part\d+|__THAR_CONFIG)\s*=")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)
_LINK_TO_POST = re.compile(
    r"https?://(?:www\.|mobile\.)?(?:twitter|x)\.com/(?!i/)(\w+)/status(?:es)?/\d+/?(?:[?#]|$)", re.IGNORECASE
)


class _File(NamedTuple):
    kind: str
    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]


def owns_folder(path: Path) -> bool:
    return any(
        (folder / name).is_file()
        for folder in (path, path / "data")
        for name in ("account.js", "tweets.js", "tweet.js", "following.js")
    )


def recognises(source: Source, options: ReadOptions) -> bool:
    if not source.head.startswith(b"PK\x03\x04"):
        return source.path.is_dir() or bool(_START.match(head_text(source, options)))
    try:
        with zipfile.ZipFile(source.as_file()) as packed:
            return any(_kind(name) for name in packed.namelist())
    except _ZIP_ERRORS:
        return bool(re.search(rb"Your archive\.html|data/[\w-]+\.js", source.head))


def feed_archives(sources: Sequence[Source], job: Job, parser: TwitterParser) -> Iterator[None]:
    """Gives each entry to the parser, and yields after it as `feed` does."""
    with ExitStack() as cleanup:
        folders: dict[str, list[_File]] = defaultdict(list)
        for source in sources:
            for file in _files(source, job.options, cleanup):
                folders[str(Path(file.name).parent)].append(file)
        if sources and not folders:
            raise InputError(
                f"{sources[0].name} is from an X archive, but holds no account, follows or public tweets. "
                "Load the whole archive."
            )
        for folder, files in folders.items():
            archive = _Archive(parser, job.options)
            if (
                not any(file.kind == "account" for file in files)
                and (beside := Path(folder, "account.js")).is_file()
            ):
                files.append(_File("account", str(beside), partial(_open, beside)))
            for file in sorted(files, key=lambda file: _READ_ORDER.index(file.kind)):
                if file.kind != "account" and not archive.owner:
                    raise InputError(
                        f"{file.name} does not say whose it is. Load the whole archive, or give --owner ID."
                    )
                items, parse = _items(file, job.options), partial(archive.add, file.kind)
                yield from feed(file.name, items, job, "an entry of an X archive", parse)
            job.notice(
                f"{folder}: read as the X archive of account {archive.owner}, without its direct messages."
            )


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _kind(name: str) -> str | None:
    match = _FILE.fullmatch(_path(name).name)
    return kind if match and (kind := match[1].replace("-", "_")) in _READ_ORDER else None


def _files(source: Source, options: ReadOptions, cleanup: ExitStack) -> list[_File]:
    if source.path.is_dir():
        paths = sorted([*source.path.glob("*.js"), *source.path.glob("data/*.js")])
        return [_File(kind, str(path), partial(_open, path)) for path in paths if (kind := _kind(path.name))]
    if start := _START.match(head_text(source, options)):
        return [_File(start[1], source.name, source.open)] if start[1] in _READ_ORDER else []
    try:
        packed = cleanup.enter_context(zipfile.ZipFile(source.as_file()))
    except _ZIP_ERRORS:
        raise InputError(f"{source.name} is cut short or damaged. Download the archive again.") from None
    members = {member: kind for member in packed.infolist() if (kind := _kind(member.filename))}
    in_data = {each: kind for each, kind in members.items() if _path(each.filename).parent.name == "data"}
    members = in_data or members  # the archive's viewer has scripts too
    size = min(sum(member.compress_size for member in members), source.as_file().stat().st_size)
    check_expansion(source.name, size, sum(member.file_size for member in members))
    return [
        _File(kind, f"{source.name}/{each.filename}", partial(packed.open, each))
        for each, kind in members.items()
    ]


def _items(file: _File, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """The file is a script that assigns one JSON array. It is cut at the `=`, and never run."""
    try:
        with file.open() as stream:
            pieces = decoded(file.name, stream, options)
            if not (start := _START.match(first := next(pieces, ""))):
                raise InputError(
                    f"{file.name} does not start with window.YTD, as the files of an X archive do."
                )
            yield from json_documents(
                file.name, chain(["\n" * start[0].count("\n") + first[start.end() :]], pieces), in_array=True
            )
    except _ZIP_ERRORS as error:
        raise InputError(f"Cannot read {file.name}: {error}. Download the archive again.") from None


def _quoted_handle(tweet: JsonObject) -> str | None:
    """An archive keeps a quote only as a link to the quoted post, after any other links."""
    urls = (url.get("expanded_url") or "" for url in (tweet.get("entities") or {}).get("urls") or ())
    handles = [link[1] for link in map(_LINK_TO_POST.match, urls) if link]
    return handles[-1] if handles else None


class _Archive:
    """Rewrites one account's entries as API objects, for the parser."""

    def __init__(self, parser: TwitterParser, options: ReadOptions) -> None:
        self.owner = numeric_id("--owner", options.owner) if options.owner else ""
        self._parser = parser
        self._long_posts = LongPosts()
        self._protections: list[tuple[str, bool]] = []

    def add(self, kind: str, item: JsonObject) -> None:
        entry = next(iter(item.values())) if len(item) == 1 else item  # tweets had no wrapper before 2020
        if kind in _ACCOUNT_LISTS:
            table, row = user_relation(self.owner, _ACCOUNT_LISTS[kind]).row_for(entry["accountId"])
            self._parser.out.add(table, **row)
        elif kind == "account":
            self._account(entry)
        elif kind == "protected_history":
            self._protections.append((entry["protectedAt"], entry["action"].lower() == "protect"))
        elif kind == "profile":
            about = entry.get("description") or {}
            self._profile(description=about.get("bio"), location=about.get("location"))
        elif kind == "note_tweet":
            self._long_posts.add(entry)
        else:
            found = {"note_tweet": self._long_posts.whole(entry), "quoted_handle": _quoted_handle(entry)}
            self._profile(status=entry | self._edits(entry) | found)

    def _account(self, entry: JsonObject) -> None:
        owner = checked_id(entry["accountId"], "accountId")
        if self.owner not in ("", owner):
            raise OptionError(f"This is the archive of account {owner}, not {self.owner}. Drop --owner.")
        self.owner = owner
        name, joined = entry.get("accountDisplayName"), entry.get("createdAt")
        self._profile(username=entry.get("username"), name=name, created_at=joined)

    def _profile(self, **fields: object) -> None:
        protected = max(self._protections)[1] if self._protections else None
        self._parser.add_profile({"id": self.owner, "protected": protected, **fields})

    def _edits(self, tweet: JsonObject) -> JsonObject:
        info = tweet.get("edit_info") or {}
        control = info.get("initial") or (info.get("edit") or {}).get("editControlInitial") or {}
        return {"edit_history_tweet_ids": control.get("editTweetIds")}
