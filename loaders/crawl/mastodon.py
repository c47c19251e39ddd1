"""Crawls Mastodon. Each account is read from its home server, the only one that knows all its follows."""

import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from httpx import Response

from graphrec.crawling import Crawl, CrawlOptions, StoreView
from graphrec.errors import OptionError
from graphrec.progress import Progress

from . import mastodon_entities as entities
from .failures import Closed, Garbled, Missing, Refused, for_status
from .gate import Gate
from .mastodon_entities import address, domain
from .records import BAD_SHAPE, Account, Job, Json, Page, as_typed, identifier, page_of, readable, text
from .run import Run
from .transport import Transport

_PAGED = {"follows": ("following", 80), "followers": ("followers", 80), "posts": ("statuses", 40)}
_PROFILE_LINK = re.compile(r"https?://([^/]+)/(?:@|users/)([^/]+)/?")
_SERVER_ID = re.compile(r"[\w-]+")


def crawl(options: CrawlOptions, stored: StoreView, progress: Progress) -> Crawl:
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
        "run: graphrec load blocked_accounts.csv blocked_domains.csv muted_accounts.csv --owner USER@SERVER"
    )

    def __init__(self, options: CrawlOptions, gate: Gate) -> None:
        self.seeds = list(dict.fromkeys(map(_seed_address, options.seeds)))
        self._transport = Transport(gate)
        self._urls = {_domain(name): url.rstrip("/") for name, url in options.servers.items()}
        if options.server:
            self._urls[domain(self.seeds[0])] = options.server.rstrip("/")
        self._tokens = {_domain(name): token for name, token in options.tokens.items()}
        self._residents: dict[str, Resident] = {}
        self._domains: dict[str, str] = {}

    def lane(self, job: Job) -> str:
        return domain(job.subject.split()[-1])

    def consent_job(self, user: str) -> Job | None:
        return None

    def verdict_job(self, account: Account, seed: str) -> Job | None:
        asked = entities.moderated_by(domain(seed)) in account.verdicts
        return None if asked else Job("moderation", f"{account.id} {seed}")

    def close(self) -> None:
        self._transport.close()

    def read(self, job: Job, cursor: str | None) -> Page:
        if job.kind == "seed":
            return self._seed(job.subject)
        if job.kind == "moderation":
            return self._moderation(*job.subject.split())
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
        return bool(account.row["indexable" if kind == "posts" else "discoverable"])

    def _moderation(self, user: str, seed: str) -> Page:
        try:
            entity = self._ask(seed, "lookup", acct=user).json()
        except Missing:
            return Page()  # a server cannot have barred an account that it does not know
        return Page(accounts=[self._account(entity, domain(seed))])

    def _read(self, kind: str, resident: Resident, cursor: str | None) -> Page:
        user, number = resident.account.id, resident.server_id
        if kind == "featured tags":
            tags, _ = readable(
                self._ask(user, f"{number}/featured_tags").json(), lambda tag: text(tag["name"])
            )
            return Page(rows={"user_tags": [{"user": user, "tag": tag} for tag in tags if tag]})
        path, limit = _PAGED[kind]
        answer = self._ask(user, f"{number}/{path}", max_id=cursor, limit=limit)
        page = (
            self._posts(answer.json(), user) if kind == "posts" else self._people(answer.json(), domain(user))
        )
        # The next link is never followed, so it cannot lead a request elsewhere.
        if link := answer.links.get("next"):
            page.cursor = next(iter(parse_qs(urlsplit(link["url"]).query).get("max_id", ())), None)
            page.whole &= page.cursor is not None
        return page

    def _posts(self, statuses: Json, user: str) -> Page:
        posts, _ = readable(statuses, lambda status: entities.public_post(status, user))
        seen, _ = readable(statuses, lambda status: identifier(status["id"]))
        acts, _ = readable(statuses, lambda status: entities.public_interactions(status, user))
        rows = {"tweets": list(filter(None, posts)), "interactions": [row for each in acts for row in each]}
        return Page(seen, rows=rows)

    def _people(self, listed: Json, server: str) -> Page:
        accounts, whole = readable(listed, lambda entity: self._account(entity, server))
        successors, _ = readable(listed, lambda entity: self._account(entity["moved"], server))
        page = page_of(accounts, None, whole)
        page.accounts += successors
        return page

    def _account(self, entity: Json, server: str) -> Account:
        judges = any(domain(self._canonical(seed)) == server for seed in self.seeds)
        account = entities.account(entity, server, judges)
        if "@" not in entity["acct"]:
            # The id goes into a path.
            if not _SERVER_ID.fullmatch(identifier(entity["id"])):
                raise ValueError("not an id")
            self._residents[account.id] = Resident(entity["id"], account)
        return account

    def _resident(self, user: str) -> Resident:
        if user not in self._residents:
            entity = self._ask(user, "lookup", acct=user).json()
            self._account(entity, domain(user))
            if user not in self._residents:
                raise Refused("the server that answered is not the account's home")
        return self._residents[user]

    def _seed(self, user: str) -> Page:
        try:
            self._url(user)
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

    def _ask(self, user: str, path: str, **query: object) -> Response:
        """Asks the home server of `user`."""
        url = self._url(user)
        token = self._tokens.get(domain(user)) or self._tokens.get(urlsplit(url).netloc)
        response = self._transport.get(f"{url}/api/v1/accounts/{path}", query, token)
        # Software that lacks this API answers 404 too, but not in these words.
        if response.status_code == 410 or (response.status_code == 404 and b"Record not" in response.content):
            raise Missing("the server has no such account. Check the spelling")
        if not response.is_success:
            raise for_status(response.status_code)
        return response

    def _url(self, user: str) -> str:
        """Accounts at example.com may live on social.example.com. Only the domain itself may say so."""
        name = domain(user)
        if name not in self._urls:
            url = f"https://{name}"
            with suppress(Refused, Garbled, IndexError, *BAD_SHAPE):
                finger = self._transport.get(
                    f"{url}/.well-known/webfinger", {"resource": f"acct:{user}"}
                ).json()
                actors = [link["href"] for link in finger["links"] if link.get("rel") == "self"]
                url = f"https://{urlsplit(actors[0]).netloc.rpartition('@')[2]}"
                self._domains[name] = domain(address(finger["subject"].removeprefix("acct:")))
            self._urls[name] = url
        return self._urls[name]
