"""The JSON API. Accounts are named in the query, never in the path, because an id may hold a slash."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Annotated, Any

import pyarrow as pa
from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from graphrec.client import Graph
from graphrec.errors import OptionError
from graphrec.index import Index
from graphrec.profiles.live import VISITOR, LiveNeighbourhood
from graphrec.results import Suggestion, Suggestions, web_link
from graphrec.web import directory, messages
from graphrec.web.access import Access
from graphrec.web.paths import Paths, paths
from graphrec.web.upkeep import Upkeep

# More would answer no faster, since Python runs one thread at a time, and would starve a rebuild.
READS_AT_ONCE = 3
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": messages.Problem, "description": meaning}
    for status, meaning in {
        401: "The token is missing or wrong.",
        403: "The origin is foreign, or the token cannot write.",
        404: "There is no such account.",
        422: "An option is wrong, or the strategy has nothing to go on.",
        503: "The store does not answer, or is busy. Try again.",
    }.items()
}


async def _offered(
    login: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> str:
    return login.credentials if login else ""


Token = Annotated[str, Depends(_offered)]


def routes(graph: Graph, access: Access, upkeep: Upkeep) -> APIRouter:
    async def reader(token: Token) -> None:
        if not access.may_read(token):
            raise HTTPException(
                401, "Send a valid token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"}
            )

    async def writer(token: Token) -> None:
        if not access.may_write(token):
            raise HTTPException(403, "This access is read-only.")

    api = APIRouter(prefix="/api")
    api.include_router(_reading(graph, access), dependencies=[Depends(reader)], responses=_REFUSALS)
    api.include_router(
        _writing(graph, upkeep), dependencies=[Depends(reader), Depends(writer)], responses=_REFUSALS
    )

    @api.get("/health", responses={503: {"model": messages.Health}})
    async def health(response: Response) -> messages.Health:
        """Needs no token, and never waits for the store."""
        response.status_code = 200 if upkeep.store_answers else 503
        return messages.Health(
            status="unavailable" if not upkeep.store_answers else "stale" if upkeep.failing else "ok",
            index_age=graph.home.age(),
            checked_age=time.monotonic() - upkeep.checked,
            rebuilding=upkeep.rebuilding,
        )

    return api


def _reading(graph: Graph, access: Access) -> APIRouter:
    turns = asyncio.Semaphore(READS_AT_ONCE)

    async def in_turn() -> AsyncIterator[None]:
        async with turns:
            yield

    # The turn ends before the answer is sent, so a slow client does not hold one.
    api = APIRouter(dependencies=[Depends(in_turn, scope="function")])

    def index() -> Index:
        return graph.home.held or graph.home.current()

    @api.get("/suggestions")
    def suggestions(asked: Annotated[messages.SuggestionsAsked, Query()]) -> list[Suggestion]:
        """Whom a user could follow, best first. Without a user, for `interests` or `like` alone."""
        if not (asked.user or asked.interests or asked.like):
            raise OptionError("Give `user`, `interests` or `like`.")
        return _linked(graph.recommend(**asked.model_dump()))

    @api.get("/search")
    def search(asked: Annotated[messages.SearchAsked, Query()]) -> list[Suggestion]:
        """Accounts for typed interests. With a user, none that this user follows or must not see."""
        return _linked(graph.search(asked.q, **asked.model_dump(exclude={"q"})))

    @api.get("/profile")
    def profile(asked: Annotated[messages.ProfileAsked, Query()]) -> messages.ProfilePage:
        """A user's seven facets, each with its most frequent term first."""
        found = graph.profile(asked.user, asked.source)
        [row] = graph.store.rows("users", pa.array([found.id])).to_pylist() or [{}]
        facets = {name: terms[: asked.terms] for name, terms in found.facets.items()}
        return messages.ProfilePage(
            **vars(replace(found, facets=facets)),
            bio=row.get("bio"),
            url=web_link(row.get("url")),
            facet_sizes={name: len(terms) for name, terms in found.facets.items()},
        )

    @api.get("/paths", name="paths")
    def paths_to(asked: Annotated[messages.PathsAsked, Query()]) -> Paths:
        """The accounts and interests between a user and a suggestion."""
        return paths(LiveNeighbourhood(graph.store, index(), graph.find(asked.user)), graph.find(asked.other))

    @api.get("/people")
    def people(asked: Annotated[messages.PeopleAsked, Query()]) -> list[directory.Person]:
        """Finds accounts by name. Private, suspended and opted-out ones are not listed."""
        return directory.find_people(LiveNeighbourhood(graph.store, index(), VISITOR), asked.q, asked.k)

    @api.get("/network")
    def network(token: Token) -> messages.Network:
        """What the index holds, and whether this caller can give feedback."""
        held = index()
        interests = directory.common_interests(held)
        return messages.Network(
            held.size, held.follows.nnz, list(held.sources), interests, access.may_write(token)
        )

    return api


def _writing(graph: Graph, upkeep: Upkeep) -> APIRouter:
    api = APIRouter()
    turn = threading.Lock()  # in Neo4j, writers that wait for each other would time out

    @api.post("/feedback")
    def feedback(given: messages.Feedback) -> messages.Recorded:
        """Records it in the store, never on a live service. The next answer takes it into account."""
        with turn:
            if given.action == "dismiss":
                changed = graph.dismiss(given.user, given.other, given.undo)
            elif (given.action == "follow") != given.undo:
                changed = graph.follow(given.user, given.other)
            else:
                changed = graph.unfollow(given.user, given.other, given.undo)
        return messages.Recorded(changed)

    @api.post("/refresh", status_code=202, response_class=Response)
    async def refresh() -> None:
        """Starts bringing the index up to date. `health` shows when that has ended."""
        upkeep.ask()

    return api


def _linked(suggestions: Suggestions) -> list[Suggestion]:
    return [replace(each, url=web_link(each.url)) for each in suggestions]
