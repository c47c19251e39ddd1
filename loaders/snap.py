"""SNAP ego networks: five files an ego, in a folder or a tar archive."""

import re
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from graphrec.errors import InputError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import MAX_ID_LENGTH, TEXT, Batch, Rows

from .collecting import Collector
from .lines import show

MAX_FILE_SIZE = 256 << 20

_NAME = re.compile(r"([^.].*)\.(edges|circles|feat|egofeat|featnames)")
_HASHTAG = regex.compile(r"#([\p{L}\p{M}\p{N}_]+)")
_EDGES_A_BATCH = 200_000


def recognises(source: Source, options: ReadOptions) -> bool:
    if name := _NAME.fullmatch(source.filename):
        # Other collections call a plain edge list .edges too.
        return name[2] != "edges" or any(source.path.parent.glob(f"{name[1]}.featnames*"))
    return not source.in_folder and source.head[257:262] == b"ustar"


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    networks = _Networks(job)
    for place, ego, kind, stream in (file for source in sources for file in _files(source)):
        data = stream.read(MAX_FILE_SIZE + 1)
        if len(data) > MAX_FILE_SIZE:
            raise InputError(
                f"{place} is over the limit of {MAX_FILE_SIZE >> 20} MB for one ego's file. Split it."
            )
        try:
            text = data.decode(job.options.encoding or "utf-8-sig")
        except UnicodeError:
            raise InputError(f"{place} is not UTF-8 text. Name its encoding with --encoding.") from None
        networks.add(place, ego, kind, text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
        yield from networks.ready()
    yield from networks.finish()


def _files(source: Source) -> Iterator[tuple[str, str, str, IO[bytes]]]:
    with source.open() as stream:
        if name := _NAME.fullmatch(source.path.name.removesuffix(".gz")):
            yield source.name, name[1], name[2], stream
            return
        found = False
        try:
            with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
                for member in archive:
                    name = _NAME.fullmatch(PurePosixPath(member.name).name)
                    if name and member.isfile() and (file := archive.extractfile(member)):
                        found = True
                        yield f"{source.name}, {show(member.name)}", name[1], name[2], file
            while stream.read(1 << 20):  # gzip checks its sum at the very end
                pass
        except tarfile.TarError as error:
            raise InputError(f"{source.name} is not a whole tar archive ({error}). Copy it again.") from None
        if not found:
            raise InputError(f"{source.name} holds no SNAP ego network. If it holds tables, unpack it.")


class _Networks:
    def __init__(self, job: Job) -> None:
        self.job, self.out = job, Collector()
        self.edges: list[pa.Table] = []
        # An ego's files may come in any order, so features wait here for their names.
        self.tags: dict[str, list[str | None]] = {}
        self.waiting: dict[str, list[tuple[str, str, int, list[int]]]] = {}

    def add(self, place: str, ego: str, kind: str, lines: list[str]) -> None:
        self.out.add("users", id=ego)
        if kind == "edges":
            self._add_edges(place, lines)
            return
        if kind == "featnames":
            self.tags[ego] = []
        add_line = getattr(self, f"_add_{kind}")
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    add_line(ego, line.strip(), f"{place}, line {number}")
                except ValueError as error:
                    self.job.reject(f"{place}, line {number}", str(error), line)
        if ego in self.tags:
            self._name_features(ego)

    def _add_edges(self, place: str, lines: list[str]) -> None:
        text = pc.ascii_trim_whitespace(pa.array(lines, TEXT))
        pairs = pc.ascii_split_whitespace(text)
        good = pc.equal(pc.list_value_length(pairs), 2)
        suspect = pc.or_(pc.invert(good), pc.greater(pc.binary_length(text), MAX_ID_LENGTH))
        comments = pc.starts_with(text, "#")
        keep = pc.invert(comments).to_numpy(zero_copy_only=False)
        for row in pc.indices_nonzero(pc.and_not(suspect, comments)).to_pylist():
            ids = lines[row].split()
            keep[row] = good[row].as_py() and all(len(one) <= MAX_ID_LENGTH for one in ids)
            if ids and not keep[row]:
                cause = f"{show(lines[row])} is not two ids of up to {MAX_ID_LENGTH} characters"
                self.job.reject(f"{place}, line {row + 1}", cause, lines[row])
        pairs = pairs.filter(keep)
        self.edges.append(
            pa.table({"follower": pc.list_element(pairs, 0), "followee": pc.list_element(pairs, 1)})
        )

    def _add_circles(self, ego: str, line: str, place: str) -> None:
        name, *members = line.split()
        rows = [("list_members", {"list": f"{ego}/{name}", "user": member}) for member in members]
        self.out.add_all([("lists", {"id": f"{ego}/{name}", "owner": ego}), *rows])

    def _add_featnames(self, ego: str, line: str, place: str) -> None:
        tags, (position, *name) = self.tags[ego], line.split(maxsplit=1)
        if position != str(len(tags)):
            # Skipping it would give every later feature its neighbour's name.
            raise InputError(f"{place}: {show(line)} should start with {len(tags)}. Copy the file again.")
        tags.append(found[1] if name and (found := _HASHTAG.match(name[0])) else None)

    def _add_feat(self, ego: str, line: str, place: str) -> None:
        user, *flags = line.split(maxsplit=1)
        features = _features("".join(flags))
        self.out.add("follows", follower=ego, followee=user)
        self.waiting.setdefault(ego, []).append((place, user, *features))

    def _add_egofeat(self, ego: str, line: str, place: str) -> None:
        self.waiting.setdefault(ego, []).append((place, ego, *_features(line)))

    def _name_features(self, ego: str) -> None:
        tags = self.tags[ego]
        for place, user, width, features in self.waiting.pop(ego, []):
            if width != len(tags):
                self.job.reject(place, f"{width} features where featnames has {len(tags)}", user)
                continue
            for tag in dict.fromkeys(tags[feature] for feature in features):
                if tag:
                    self.out.add("user_tags", user=user, tag=tag)

    def ready(self, finished: bool = False) -> Iterator[Batch]:
        if self.edges and (finished or sum(map(len, self.edges)) >= _EDGES_A_BATCH):
            yield Rows("follows", pa.concat_tables(self.edges).combine_chunks())
            self.edges = []
        yield from self.out.drain() if finished else self.out.drain_if_full()

    def finish(self) -> Iterator[Batch]:
        for ego, rows in self.waiting.items():
            raise InputError(f"{rows[0][0]}: these features have no names. Load {ego}.featnames with them.")
        yield from self.ready(finished=True)


def _features(flags: str) -> tuple[int, list[int]]:
    """How many flags a line has, and which are set."""
    digits = np.frombuffer(flags.encode().translate(None, b" \t"), np.uint8) ^ ord("0")
    found = digits.nonzero()[0]
    if len(found) and digits.max() > 1:
        raise ValueError("a feature is neither 0 nor 1")
    return len(digits), found.tolist()
