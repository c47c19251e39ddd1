"""SNAP ego networks: five files an ego, in a folder or a tar archive."""

import io
import re
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from graphrec.errors import InputError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import MAX_ID_LENGTH, TEXT, Batch, Rows

from .batching import RowBuffer, checked_id
from .decoding import decoded, show

MAX_FILE_SIZE = 256 << 20

_NAME = re.compile(r"([^.].*)\.(edges|circles|feat|egofeat|featnames)", re.IGNORECASE)
_HASHTAG = regex.compile(r"\s*\d+\s+#([\p{L}\p{M}\p{N}_]+)")
_FILES_PER_BATCH = 200


class _Features(NamedTuple):
    place: str
    user: str
    flags: bytes


def recognises(source: Source, options: ReadOptions) -> bool:
    if name := _NAME.fullmatch(source.filename):
        # Other collections call a plain edge list .edges too.
        return name[2] != "edges" or any(
            source.path.with_name(f"{name[1]}.featnames{end}").exists() for end in ("", ".gz")
        )
    return not source.in_folder and source.head[257:262] == b"ustar"


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    networks = _EgoNetworks(job)
    for place, ego, kind, stream in (file for source in sources for file in _files(source)):
        data = stream.read(MAX_FILE_SIZE + 1)
        if len(data) > MAX_FILE_SIZE:
            raise InputError(
                f"{place} is over the limit of {MAX_FILE_SIZE >> 20} MB for one ego's file. Split it."
            )
        text = "".join(decoded(place, io.BytesIO(data), job.options))
        networks.add(place, ego, kind.lower(), text.split("\n"))
        yield from networks.batches()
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
            while stream.read(1 << 20):  # gzip verifies its checksum only at the very end
                pass
        except tarfile.TarError as error:
            raise InputError(f"{source.name} is not a whole tar archive ({error}). Copy it again.") from None
        if not found:
            raise InputError(f"{source.name} holds no SNAP ego network. If it holds tables, unpack it.")


class _EgoNetworks:
    def __init__(self, job: Job) -> None:
        self.job, self.out = job, RowBuffer()
        self.pending: dict[str, list[pa.Table]] = {"follows": [], "user_tags": []}
        # An ego's files may come in any order, so features wait here for their names.
        self.tags: dict[str, list[str | None]] = {}
        self.unnamed_features: dict[str, list[_Features]] = {}

    def add(self, place: str, ego: str, kind: str, lines: list[str]) -> None:
        self.out.add("users", id=ego)
        if kind == "edges":
            self._add_edges(place, lines)
        elif kind == "featnames":
            self.tags[ego] = list(_tags(place, lines))
        else:
            add_line = self._add_circle if kind == "circles" else self._add_features
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        add_line(
                            ego, f"{ego} {line}" if kind == "egofeat" else line, f"{place}, line {number}"
                        )
                except ValueError as error:
                    self.job.reject(f"{place}, line {number}", str(error), line)
        if ego in self.tags and ego in self.unnamed_features:
            self._add_tags_and_follows(ego)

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
        self.pending["follows"].append(
            pa.table({"follower": pc.list_element(pairs, 0), "followee": pc.list_element(pairs, 1)})
        )

    def _add_circle(self, ego: str, line: str, place: str) -> None:
        name, *members = line.split()
        rows = [("list_members", {"list": f"{ego}/{name}", "user": member}) for member in members]
        self.out.add_all([("lists", {"id": f"{ego}/{name}", "owner": ego}), *rows])

    def _add_features(self, ego: str, line: str, place: str) -> None:
        user, *rest = line.split(maxsplit=1)
        flags = "".join(rest).encode().translate(None, b" \t")
        if flags.translate(None, b"01"):
            raise ValueError("a feature is neither 0 nor 1")
        self.unnamed_features.setdefault(ego, []).append(_Features(place, checked_id(user), flags))

    def _add_tags_and_follows(self, ego: str) -> None:
        tags, rows = pa.array(self.tags[ego], TEXT), []
        for row in self.unnamed_features.pop(ego):
            if len(row.flags) == len(tags):
                rows.append(row)
            else:
                self.job.reject(
                    row.place, f"{len(row.flags)} features where featnames has {len(tags)}", row.user
                )
        users = pa.array([row.user for row in rows], TEXT)
        flags = np.frombuffer(b"".join(row.flags for row in rows), np.uint8)
        rows_set, columns_set = np.divmod(np.flatnonzero(flags == ord("1")), max(1, len(tags)))
        self.pending["user_tags"].append(
            pa.table({"user": users.take(rows_set), "tag": tags.take(columns_set)}).drop_null()
        )
        friends = users.filter(pc.not_equal(users, ego))
        self.pending["follows"].append(
            pa.table({"follower": pa.repeat(ego, len(friends)), "followee": friends})
        )

    def batches(self, finished: bool = False) -> Iterator[Batch]:
        for table, pending in self.pending.items():
            if pending and (finished or len(pending) >= _FILES_PER_BATCH):
                yield Rows(table, pa.concat_tables(pending).combine_chunks())
                pending.clear()
        yield from self.out.drain() if finished else self.out.drain_if_full()

    def finish(self) -> Iterator[Batch]:
        for ego, rows in self.unnamed_features.items():
            raise InputError(
                f"{rows[0].place}: these features have no names. Load {ego}.featnames with them."
            )
        yield from self.batches(finished=True)


def _tags(place: str, lines: list[str]) -> Iterator[str | None]:
    """Each feature's hashtag, or None for a mention. No line can be skipped: the rest would shift."""
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for position, (number, line) in enumerate(numbered):
        if line.split(maxsplit=1)[0] != str(position) or len(line) > MAX_ID_LENGTH:
            raise InputError(
                f"{place}, line {number}: {show(line)} should start with {position}, "
                f"and have at most {MAX_ID_LENGTH} characters. Copy the file again."
            )
        yield found[1] if "#" in line and (found := _HASHTAG.match(line)) else None
