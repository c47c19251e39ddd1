"""Crawls Bluesky's public API, without a login."""

import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

from graphrec.crawling import Crawl, CrawlOptions, StoreView
from graphrec.errors import OptionError
from graphrec.progress import Progress
from graphrec.store.records import RecordKind

from ..consent import DECLARATION, LOGGED_IN_ONLY
from . import bluesky_views as views
from .failures import Garbled, Missing, Refused, for_status
from .gate import Gate
from .records import BAD_SHAPE, Account, Job, Json, Page, Row, as_typed, identifier, page_of, readable
from .run import Run
from .transport import Transport

PUBLIC_API = "https://public.api.bsky.app"
DIRECTORY = "https://plc.directory"
PAGE_SIZE = 100
POSTS_PER_PAGE = 50

_SEED = re.compile(r"(?:(?:https?://)?[^/]+/profile/|at://|@)?(did:[a-z]+:[\w.:%-]+|[\w-]+(?:\.[\w-]+)+)/?")
_RECORDS = {"blocks": "app.bsky.graph.block", "blocked lists": "app.bsky.graph.listblock"}
_VISIBILITY = "app.bsky.actor.contentVisibilityDeclaration"


def crawl(options: CrawlOptions, stored: StoreView, progress: Progress) -> Crawl:
    if options.servers:
        raise OptionError("Bluesky has one API address. Give it as --server URL, without a domain.")
    gate = Gate(options.addresses, Bluesky.requests_per_lane)
    return Run(Bluesky(options, gate), gate, options, stored, progress).read()


def _actor(typed: str) -> str:
    match = _SEED.fullmatch(as_typed(typed))
    if not match:
        raise OptionError(f"{typed!r} is not a Bluesky handle. Write it in full, like alice.bsky.social.")
    return match[1] if match[1].startswith("did:") else match[1].lower()


class _NoRecord(Missing):
    """The account is there, and has no such record."""


class Bluesky:
    name = "Bluesky"
    exclusions: tuple[str, ...] = tuple(_RECORDS)
    curation: tuple[str, ...] = ("packs", "lists")
    profiles_per_request = 25
    requests_per_lane = 4
    opt_in = False
    unseen = (
        "A crawl cannot see whom you mute or who blocks you. To exclude them, load a mutes.csv or "
        "blocks.csv with the columns user,target (DIDs)."
    )

    def __init__(self, options: CrawlOptions, gate: Gate) -> None:
        self.seeds = list(dict.fromkeys(map(_actor, options.seeds)))
        self._server = (options.server or PUBLIC_API).rstrip("/")
        self._host = urlsplit(self._server).netloc
        # Someone who names their own server may not want the public directory told whom they crawl.
        self._directory = options.directory or (None if options.server else DIRECTORY)
        self._data_servers: dict[str, str] = {}
        self._transport = Transport(gate)

    def lane(self, job: Job) -> str:
        return f"the data server of {job.subject}" if job.kind in (*_RECORDS, "declaration") else self._host

    def consent_job(self, user: str) -> Job | None:
        return Job("declaration", user)

    def verdict_job(self, account: Account, seed: str) -> Job | None:
        return self.consent_job(account.id)

    def close(self) -> None:
        self._transport.close()

    def read(self, job: Job, cursor: str | None) -> Page:
        kind, subject = job
        match kind:
            case "seed":
                return self._seed(subject)
            case "profiles":
                return self._profiles(subject.split())
            case "declaration":
                return self._declaration(subject)
            case "follows" | "followers":
                return self._people(kind, subject, cursor)
            case "posts":
                return self._posts(subject, cursor)
            case "lists":
                return self._curated("graph.getLists", "lists", views.curated_list, subject, cursor)
            case "packs":
                method = "graph.getActorStarterPacks"
                return self._curated(method, "starterPacks", views.starter_pack, subject, cursor)
            case "members" | "blocked members":
                return self._members(kind, subject, cursor)
            case _:
                return self._records(kind, subject, cursor)

    def _ask(self, method: str, **parameters: object) -> Json:
        return self._get(f"{self._server}/xrpc/app.bsky.{method}", **parameters)

    def _ask_repository(self, method: str, user: str, **parameters: object) -> Json:
        """An account's records are public, but only on the server that holds them."""
        if self._directory and user not in self._data_servers:
            self._data_servers[user] = self._data_server(user, self._directory)
        server = self._data_servers.get(user, self._server)
        try:
            return self._get(f"{server}/xrpc/com.atproto.repo.{method}", repo=user, **parameters)
        except (Refused, Garbled) as error:
            if self._directory:
                raise
            raise type(error)(f"{error} (add --directory {DIRECTORY} to find its own server)") from None

    def _data_server(self, user: str, directory: str) -> str:
        if user.startswith("did:web:"):
            document = self._get(f"https://{unquote(user.removeprefix('did:web:'))}/.well-known/did.json")
        else:
            document = self._get(f"{directory.rstrip('/')}/{user}")
        for service in document["service"]:
            if service["id"].endswith("#atproto_pds"):
                return str(service["serviceEndpoint"].rstrip("/"))
        raise Refused("its DID document names no server")

    def _get(self, url: str, **parameters: object) -> Json:
        response = self._transport.get(url, parameters)
        if response.status_code == 400:
            lacks_record = re.search(b"RecordNotFound|Could not locate record", response.content)
            raise (_NoRecord if lacks_record else Missing)("it is not found, or is deactivated or taken down")
        if not response.is_success:
            raise for_status(response.status_code)
        return response.json()

    def _seed(self, actor: str) -> Page:
        try:
            account = views.account(self._ask("actor.getProfile", actor=actor), firsthand=True)
        except Missing as error:
            raise Missing(f"{error}. Check the spelling") from None
        if account.verdicts.get(LOGGED_IN_ONLY):
            raise Refused(
                "the account asks to be hidden from logged-out viewers. "
                "If it is yours, turn that off in Bluesky's privacy settings for the crawl"
            )
        if account.off_limits:
            raise Refused("the account is taken down")
        return page_of([account], None, True)

    def _profiles(self, users: list[str]) -> Page:
        answer = self._ask("actor.getProfiles", actors=users)
        accounts, whole = readable(answer["profiles"], lambda view: views.account(view, firsthand=True))
        omitted = set(users) - {account.id for account in accounts} if whole else set()
        return Page(accounts=accounts + [views.gone(user) for user in sorted(omitted)])

    def _declaration(self, user: str) -> Page:
        try:
            record = self._ask_repository("getRecord", user, collection=_VISIBILITY, rkey="self")
            declares = bool(record["value"].get(DECLARATION))
        except _NoRecord:
            declares = False
        except (Refused, *BAD_SHAPE):
            if self._directory:
                raise
            return Page()  # the named server was asked, and it keeps no records
        return Page(accounts=[Account({"id": user}, verdicts={DECLARATION: declares})])

    def _people(self, kind: str, user: str, cursor: str | None) -> Page:
        answer = self._ask(f"graph.get{kind.title()}", actor=user, limit=PAGE_SIZE, cursor=cursor)
        if (subject := views.account(answer["subject"])).off_limits:
            return Page(accounts=[subject], whole=False)
        accounts, whole = readable(answer[kind], views.account)
        return page_of(accounts, _cursor(answer), whole)

    def _posts(self, user: str, cursor: str | None) -> Page:
        answer = self._ask("feed.getAuthorFeed", actor=user, limit=POSTS_PER_PAGE, cursor=cursor)
        authors, _ = readable(answer["feed"], lambda entry: views.account(entry["post"]["author"]))
        if hidden := [author for author in authors if author.id == user and author.off_limits]:
            return Page(accounts=hidden[:1])
        found, _ = readable(answer["feed"], lambda entry: views.own_post(entry, user))
        times, _ = readable(answer["feed"], views.activity)
        posts = list(filter(None, found))
        active = Account({"id": user, "last_active": max(filter(None, times), default=None)})
        # Every entry counts as progress, or a feed of reposts would be paged on and on.
        seen, _ = readable(answer["feed"], lambda entry: identifier(entry["post"]["uri"]))
        acts, _ = readable(answer["feed"], lambda entry: views.own_interactions(entry, user))
        parents, _ = readable(answer["feed"], lambda entry: views.account(entry["reply"]["parent"]["author"]))
        rows = {"tweets": posts, "interactions": [row for of_post in acts for row in of_post]}
        targets = {row["target"] for row in rows["interactions"]}
        others = [account for account in authors + parents if account.id in targets]
        return Page(seen, [active, *others], rows, _cursor(answer))

    def _curated(
        self, method: str, key: str, convert: Callable[[Json, str], Row | None], user: str, cursor: str | None
    ) -> Page:
        answer = self._ask(method, actor=user, limit=PAGE_SIZE, cursor=cursor)
        found, _ = readable(answer[key], lambda view: convert(view, user))
        lists = list(filter(None, found))
        return Page([row["id"] for row in lists], rows={"lists": lists}, cursor=_cursor(answer))

    def _members(self, kind: str, uri: str, cursor: str | None) -> Page:
        try:
            answer = self._ask("graph.getList", list=uri, limit=PAGE_SIZE, cursor=cursor)
        except Missing:
            return Page(whole=cursor is None)  # a deleted list has no members
        items, owner = answer["items"], views.list_owner(uri)
        if kind == "blocked members":
            users, whole = readable(items, lambda item: views.did(item["subject"]["did"]))
            page = Page(users, cursor=_cursor(answer), whole=whole)
        elif views.is_moderation_list(answer["list"]):
            return Page()
        else:
            items = [item for item in items if not item.get("subjectOptedOut")]
            accounts, whole = readable(items, lambda item: views.account(item["subject"]))
            page = page_of(accounts, _cursor(answer), whole)
        page.rows["records"], _ = readable(
            items,
            lambda item: _record(owner, item, RecordKind.MEMBER, views.did(item["subject"]["did"]), uri),
        )
        return page

    def _records(self, kind: str, user: str, cursor: str | None) -> Page:
        def record(entry: Json) -> Row:
            subject = entry["value"]["subject"]
            if kind == "blocks":
                return _record(user, entry, RecordKind.BLOCK, views.did(subject))
            return _record(user, entry, RecordKind.LIST_BLOCK, views.list_owner(subject), subject)

        answer = self._ask_repository(
            "listRecords", user, collection=_RECORDS[kind], limit=PAGE_SIZE, cursor=cursor
        )
        records, whole = readable(answer["records"], record)
        subjects = [row["subject"] or row["target"] for row in records]
        return Page(subjects, rows={"records": records}, cursor=_cursor(answer), whole=whole)


def _record(user: str, entry: Json, kind: str, target: str, subject: str | None = None) -> Row:
    """Under its own key, so that a Jetstream event can undo it later."""
    key = views.record_key(entry["uri"]) if "uri" in entry else subject or target
    return {"user": user, "target": target, "key": key, "kind": kind, "subject": subject}


def _cursor(answer: Json) -> str | None:
    return str(answer["cursor"]) if answer.get("cursor") else None
