"""What the API takes and gives, beyond the library's own results. OpenAPI is made from these."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from graphrec import options
from graphrec.results import Profile
from graphrec.tables import MAX_ID_LENGTH

MAX_K = 100
MAX_TYPED = 1_000
MAX_LIKED = 20

Account = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH, description="An id or a handle.")]
Source = Annotated[str | None, Field(description=f"One of {', '.join(options.SOURCES)}.")]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a mistyped option must not be passed over


class Listing(Asked):
    user: Account | None = None
    k: int = Field(10, ge=1, le=MAX_K)
    source: Source = None
    strangers: bool | None = Field(None, description="Leave out the user's followers.")
    bots: bool | None = Field(None, description="Let bots in.")
    dormant: bool | None = Field(None, description="Let in accounts that have been silent for six months.")
    diversity: float | None = Field(None, description="From 0 to 1.")


class SuggestionsAsked(Listing):
    strategy: str | None = Field(None, description=f"One of {', '.join(options.STRATEGIES)}.")
    facet: str | None = Field(None, description="F1 to F7. Implies the strategy `facet`.")
    region: str | None = Field(None, description=f"One of {', '.join(options.REGIONS)}.")
    niche: bool | None = Field(None, description="Favour small accounts.")
    interests: str | None = Field(None, max_length=MAX_TYPED, description="Words to go on.")
    like: list[Account] = Field([], max_length=MAX_LIKED, description="Accounts to find more of.")


class SearchAsked(Listing):
    q: str = Field(max_length=MAX_TYPED, description="Interests, such as: jazz cycling.")


class PeopleAsked(Asked):
    q: str = Field("", max_length=MAX_ID_LENGTH, description="Part of a handle, name or id.")
    k: int = Field(8, ge=1, le=MAX_K)


class ProfileAsked(Asked):
    user: Account
    source: Source = None
    terms: int = Field(50, ge=0, description="How many terms of each facet to give.")


class PathsAsked(Asked):
    user: Account
    other: Account


class Feedback(PathsAsked):
    action: Literal["follow", "unfollow", "dismiss"]
    undo: bool = Field(False, description="Takes it back. A restored follow dates from now.")


@dataclass(frozen=True)
class Recorded:
    changed: bool


@dataclass(frozen=True)
class ProfilePage(Profile):
    bio: str | None
    url: str | None
    facet_sizes: dict[str, int]


@dataclass(frozen=True)
class Network:
    users: int
    follows: int
    sources: list[str]
    interests: list[str]
    can_write: bool


class Health(BaseModel):
    status: Literal["ok", "stale", "unavailable"] = Field(
        description="`stale`: the last refresh failed. `unavailable`: the store does not answer."
    )
    index_age: float | None = Field(description="Seconds since the index was made.")
    checked_age: float = Field(description="Seconds since the index was last known to equal the store.")
    rebuilding: bool


@dataclass(frozen=True)
class Problem:
    error: str
