"""One Mastodon server through `Mastodon.py`, with the gate in its session."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

import requests
from mastodon import Mastodon, MastodonError, MastodonNetworkError
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError

from .failures import Garbled, Missing, ReadError, Refused, Unreachable, for_status
from .gate import TIMEOUT_SECONDS, USER_AGENT, Gate, Origin, bounded
from .records import Json


class GatedAdapter(HTTPAdapter):
    def __init__(self, gate: Gate) -> None:
        super().__init__()
        self._gate = gate
        self.last: requests.Response | None = None

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> tuple[Any, Any]:
        where, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        origin = Origin.of(request.url or "")
        if origin.scheme == "https":
            pool = {**pool, "server_hostname": origin.host}
        return {**where, "host": self._gate.admit(origin)}, pool

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        url = request.url or ""
        request.headers["Host"] = urlsplit(url).netloc.rpartition("@")[2]
        with super().send(request, *args, **kwargs) as response:
            self._gate.note(Origin.of(url), response.status_code, response.headers)
            response._content = bounded(iter(lambda: response.raw.read1(2**16, decode_content=True), b""))
        del request.headers["Host"]  # a redirect copies this request
        self.last = response
        return response


class Answer(NamedTuple):
    body: Json
    """Raw JSON: the client's own types turn a missing field into a default."""
    cursor: str | None
    """The next link's `max_id`. The link is never followed, so it cannot lead a request elsewhere."""
    understood: bool
    """False if there is a next link that holds no cursor."""


class Server:
    def __init__(self, gate: Gate, url: str, token: str | None = None) -> None:
        self._url = url
        self._lock = threading.Lock()
        self._adapter = GatedAdapter(gate)
        self._session = requests.Session()
        self._session.trust_env = False  # a proxy would undo the gate, and .netrc would add logins
        self._session.max_redirects = 5
        self._session.headers["User-Agent"] = USER_AGENT
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, self._adapter)
        # `requests` drops the token when a redirect leaves this host and port.
        self._client = Mastodon(
            api_base_url=url,
            access_token=token,
            session=self._session,
            ratelimit_method="throw",
            request_timeout=TIMEOUT_SECONDS,
            user_agent=USER_AGENT,
        )

    def ask(self, call: Callable[[Mastodon], object]) -> Answer:
        with self._lock:
            self._adapter.last = None
            try:
                call(self._client)
            except MastodonNetworkError as error:
                raise _cause(error.__context__) from None
            except MastodonError:
                pass  # the status says more
            except (OSError, HTTPError) as error:
                raise _cause(error) from None
            return _answer(self._adapter.last)

    def webfinger(self, address: str) -> Json:
        url, query = f"{self._url}/.well-known/webfinger", {"resource": f"acct:{address}"}
        return self.ask(lambda _: self._session.get(url, params=query, timeout=TIMEOUT_SECONDS)).body

    def close(self) -> None:
        self._session.close()


def _answer(response: requests.Response | None) -> Answer:
    if response is None:
        raise Refused("the request could not be made")
    # Software that lacks this API answers 404 too, but not in these words.
    if response.status_code == 410 or (response.status_code == 404 and b"Record not" in response.content):
        raise Missing("the server has no such account. Check the spelling")
    if not response.ok:
        raise for_status(response.status_code)
    link = response.links.get("next")
    cursors = parse_qs(urlsplit(link["url"]).query).get("max_id") if link else None
    return Answer(response.json(), cursors[0] if cursors else None, bool(cursors) or not link)


def _cause(error: BaseException | None) -> ReadError:
    if isinstance(error, ReadError):
        return error
    if isinstance(error, requests.TooManyRedirects | ValueError):
        return Refused("it points to an address that leads nowhere")
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return Unreachable("the server does not answer")
    return Garbled("the answer broke off")
