"""Crawls Mastodon. Each account is read from its home server, the only one that knows all its follows."""

import re
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from graphrec.crawling import Crawl, CrawlOptions, Stored
from graphrec.errors import OptionError
from graphrec.progress import Progress

from . import mastodon_entities as entities
from .failures import Closed, Garbled, Missing, Refused
from .gate import Gate
from .mastodon_entities import address, domain
from .mastodon_http import Answer, Server
from .records import BAD_SHAPE, Account, Job, Json, Page, as_typed, identifier, page_of, readable, text
from .run import Run

PAGE_SIZE = 80
POSTS_PER_PAGE = 40

_PROFILE_LINK = re.compile(r"https?://([^/]+)/(?:@|users/)([^/]+)/?")
_SERVER_ID = re.compile(r"[\w-]+")


def crawl(options: CrawlOptions, stored: Stored, progress: Progress) -> Crawl:
    if options.directory:
        raise OptionError("--directory is for Bluesky. Leave it out.")
    gate = Gate(options.addresses)
    return Run(Fediverse(options, gate), gate, options, stored, progress).read()


def _seed_address(typed: str) -> str:
    tidy = as_typed(typed)
    link = _PROFILE_LINK.fullmatch(tidy)
    try:
        return address(link[2], link[1]) if link else address(tidy.removeprefix("@"))
    except ValueError:
        raise OptionError(
            f"{typed!r} is not a Mastodon address. Write it like alice@mastodon.social."
        ) from None


def _domain(typed: str) -> str:
    try:
        return domain(address("anyone", typed.strip()))
    except ValueError:
        raise OptionError(
            "Before the = sign, write the server's domain alone, like example.social."
        ) from None


@dataclass(frozen=True)
class Resident:
    """An account as its home server knows it."""

    server_id: str
    account: Account


class Fediverse:
    name = "Mastodon"
    exclusions: tuple[str, ...] = ()
    curation: tuple[str, ...] = ("featured tags",)
    profiles_per_request = 1
    requests_per_lane = 1
    opt_in = True
    unseen = (
        "A crawl cannot see your blocks and mutes. Export them under Preferences > Import and export, then "
        "run: graphrec load blocked_accounts.csv muted_accounts.csv --owner USER@SERVER"
    )

    def __init__(self, options: CrawlOptions, gate: Gate) -> None:
        self.seeds = list(dict.fromkeys(map(_seed_address, options.seeds)))
        self._gate = gate
        self._urls = {_domain(name): url.rstrip("/") for name, url in options.servers.items()}
        if options.server:
            self._urls[domain(self.seeds[0])] = options.server.rstrip("/")
        self._tokens = {_domain(name): token for name, token in options.tokens.items()}
        self._servers: dict[str, Server] = {}
        self._residents: dict[str, Resident] = {}
        self._domains: dict[str, str] = {}

    def lane(self, job: Job) -> str:
        return domain(job.subject)

    def close(self) -> None:
        for server in list(self._servers.values()):
            server.close()

    def read(self, job: Job, cursor: str | None) -> Page:
        if job.kind == "seed":
            return self._seed(job.subject)
        try:
            resident = self._resident(job.subject)
        except Missing:
            return Page(accounts=[entities.gone(job.subject)], whole=False)
        allowed = self._may_read(job.kind, resident.account)
        page = self._read(job.kind, resident, cursor) if allowed else Page(whole=False)
        page.accounts.append(resident.account)
        return page

    def _may_read(self, kind: str, account: Account) -> bool:
        if account.off_limits or kind == "profiles":
            return False
        if kind in ("follows", "followers"):
            return not account.row["hides_follows"]  # its owner's token would be shown the list
        return account.row["discoverable"] or account.id in map(self._canonical, self.seeds)

    def _read(self, kind: str, resident: Resident, cursor: str | None) -> Page:
        user, number = resident.account.id, resident.server_id
        ask = self._server(user).ask
        match kind:
            case "featured tags":
                answer = ask(lambda api: api.account_featured_tags(number))
                tags, _ = readable(answer.body, lambda tag: text(tag["name"]))
                return Page(rows={"user_tags": [{"user": user, "tag": tag} for tag in tags if tag]})
            case "posts":
                answer = ask(
                    lambda api: api.account_statuses(
                        number, exclude_reblogs=True, max_id=cursor, limit=POSTS_PER_PAGE
                    )
                )
                posts, _ = readable(answer.body, lambda status: entities.public_post(status, user))
                seen, _ = readable(answer.body, lambda status: identifier(status["id"]))
                return Page(seen, rows={"tweets": list(filter(None, posts))}, cursor=answer.cursor)
            case "follows":
                answer = ask(lambda api: api.account_following(number, max_id=cursor, limit=PAGE_SIZE))
            case _:
                answer = ask(lambda api: api.account_followers(number, max_id=cursor, limit=PAGE_SIZE))
        return self._people(answer, domain(user))

    def _people(self, answer: Answer, server: str) -> Page:
        accounts, whole = readable(answer.body, lambda entity: self._account(entity, server))
        successors, _ = readable(answer.body, lambda entity: self._account(entity["moved"], server))
        page = page_of(accounts, answer.cursor, whole and answer.understood)
        page.accounts += successors
        return page

    def _account(self, entity: Json, server: str) -> Account:
        account = entities.account(entity, server)
        if account.firsthand:
            # The id goes into a path.
            if not _SERVER_ID.fullmatch(identifier(entity["id"])):
                raise ValueError("not an id")
            self._residents[account.id] = Resident(entity["id"], account)
        return account

    def _resident(self, user: str) -> Resident:
        if user not in self._residents:
            entity = self._server(user).ask(lambda api: api.account_lookup(user)).body
            account = self._account(entity, domain(user))
            if not account.firsthand or account.id != user:
                raise Refused("the server that answered is not the account's home")
        return self._residents[user]

    def _seed(self, user: str) -> Page:
        try:
            self._server(user)
            user = self._canonical(user)
            account = self._resident(user).account
        except Closed as error:
            raise Closed(f"{error}. Set GRAPHREC_MASTODON_TOKEN to {domain(user)}=TOKEN") from None
        if account.moved_to:
            raise Refused(f"the account has moved. Crawl {account.moved_to} instead")
        if account.row["suspended"]:
            raise Refused("the account is suspended")
        if account.off_limits:
            raise Refused("its profile says #nobot. If it is yours, take that out for the crawl")
        return page_of([account], None, True)

    def _canonical(self, seed: str) -> str:
        """A seed may be typed with its server's host name in place of its domain."""
        name = domain(seed)
        return seed.removesuffix(name) + self._domains.get(name, name)

    def _server(self, user: str) -> Server:
        name = domain(user)
        if name not in self._servers:
            url = self._urls.get(name) or self._locate(user)
            token = self._tokens.get(name) or self._tokens.get(urlsplit(url).netloc)
            self._servers[name] = Server(self._gate, url, token)
        return self._servers[name]

    def _locate(self, user: str) -> str:
        """Accounts at example.com may live on social.example.com. Only the domain itself may say so."""
        url = f"https://{domain(user)}"
        with closing(Server(self._gate, url)) as server, suppress(Refused, Garbled, IndexError, *BAD_SHAPE):
            finger = server.webfinger(user)
            actors = [link["href"] for link in finger["links"] if link.get("rel") == "self"]
            url = f"https://{urlsplit(actors[0]).netloc.rpartition('@')[2]}"
            self._domains[domain(user)] = domain(address(finger["subject"].removeprefix("acct:")))
        return url
