"""The routes that read. Accounts are named in the query, never in the path: an id may hold a slash."""

from dataclasses import replace
from typing import Annotated

import pyarrow as pa
from fastapi import APIRouter, Query, Response

from graphrec.errors import UnknownUserError
from graphrec.results import Outcomes, Suggestion, web_link
from graphrec.web import schemas
from graphrec.web.directory import DirectoryEntry
from graphrec.web.paths import Paths, paths
from graphrec.web.pinned_index import PinnedIndexGraph
from graphrec.web.schemas import Token
from graphrec.web.state import ServerState


def read_routes(state: ServerState) -> APIRouter:
    api, in_turn = APIRouter(), state.reads.run

    @api.get("/suggestions")
    async def suggestions(asked: Annotated[schemas.SuggestionsAsked, Query()]) -> list[Suggestion]:
        """Whom a user could follow, best first. Without a user, for a visitor."""
        return _linked(await in_turn(lambda: state.reader.recommend(**asked.model_dump())))

    @api.get("/similar")
    async def similar(asked: Annotated[schemas.SimilarAsked, Query()]) -> list[Suggestion]:
        """Accounts like this one. With a user, none that this user follows or must not see."""
        return _linked(await in_turn(lambda: state.reader.similar(**asked.model_dump())))

    @api.get("/search")
    async def search(asked: Annotated[schemas.SearchAsked, Query()]) -> list[Suggestion]:
        """Accounts for typed interests. With a user, none that this user follows or must not see."""
        return _linked(await in_turn(lambda: state.reader.search(asked.q, **asked.model_dump(exclude={"q"}))))

    @api.get("/profile")
    async def profile(asked: Annotated[schemas.ProfileAsked, Query()]) -> schemas.ProfilePage:
        """A user's seven facets, each with its most frequent term first."""
        return await in_turn(lambda: _profile(state.reader, asked))

    @api.get("/paths", name="paths")
    async def paths_to(asked: Annotated[schemas.PathsAsked, Query()]) -> Paths:
        """The accounts and interests between a user and one of the suggestions that these options give."""
        return await in_turn(lambda: _paths(state.reader, asked))

    @api.get("/people")
    async def people(
        asked: Annotated[schemas.PeopleAsked, Query()], response: Response
    ) -> list[DirectoryEntry]:
        """Finds accounts by name, but no private, suspended or opted-out one. `X-Total-Count` counts all."""
        found, total = await in_turn(lambda: state.reader.directory.find(asked.q, asked.k, asked.offset))
        response.headers["X-Total-Count"] = str(total)
        return found

    @api.get("/outcomes")
    async def outcomes(asked: Annotated[schemas.OutcomesAsked, Query()]) -> Outcomes:
        """Impressions, and the clicks and follows that came of them, with 95% intervals."""
        return await state.reports.run(lambda: state.reader.outcomes(asked.days, asked.label))

    @api.get("/network")
    async def network(token: Token) -> schemas.NetworkSummary:
        """What the index holds, and whether this caller can give feedback."""
        index, interests = state.reader.held, state.reader.directory.interests
        can_write = state.access.may_write(token) and not state.writer.store.refusal("dismissals")
        return schemas.NetworkSummary(
            index.size, index.follows.nnz, list(index.sources), interests, can_write
        )

    return api


def _profile(reader: PinnedIndexGraph, asked: schemas.ProfileAsked) -> schemas.ProfilePage:
    found = reader.profile(asked.user, asked.source)
    [row] = reader.store.rows("users", pa.array([found.id])).to_pylist() or [{}]
    facets = {name: terms[: asked.terms] for name, terms in found.facets.items()}
    return schemas.ProfilePage(
        **vars(replace(found, facets=facets)),
        bio=row.get("bio"),
        url=web_link(row.get("url")),
        facet_sizes={name: len(terms) for name, terms in found.facets.items()},
    )


def _paths(reader: PinnedIndexGraph, asked: schemas.PathsAsked) -> Paths:
    """Only for an account on the list, so that a refusal tells nothing which the list does not."""
    user, other = reader.find(asked.user), reader.find(asked.other)
    for suggestion in reader.recommend(user, **asked.model_dump(exclude={"user", "other"})):
        if suggestion.id == other:
            return paths(reader.store, user, suggestion)
    raise UnknownUserError("This account is not among the user's suggestions.")


def _linked(suggestions: list[Suggestion]) -> list[Suggestion]:
    return [replace(each, url=web_link(each.url)) for each in suggestions]
