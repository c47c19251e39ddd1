"""The crawlers' only way to reach a server: a GET whose every hop passes the request guard."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from ssl import SSLContext

import httpx

from .errors import BadResponse, Refused, Unreachable
from .request_guard import MAX_ANSWER_BYTES, Origin, RequestGuard, bounded

MAX_REDIRECTS = 5
TIMEOUT_SECONDS = 10.0

_HEADERS = {"User-Agent": "graphrec (read-only who-to-follow crawler)", "Accept-Encoding": "gzip"}
_NOWHERE = "it points to an address that leads nowhere"


class Transport:
    """Works below `httpx.Client`, so it takes no proxies, cookies or logins from the environment."""

    def __init__(self, named: Iterable[str], at_once: int) -> None:
        self.guard = RequestGuard(named, at_once)
        # A pool for each name: hosts that share an address must not share a TLS session.
        self._pools: dict[Origin, httpx.HTTPTransport] = {}

    @cached_property
    def _ssl_context(self) -> SSLContext:
        return httpx.create_ssl_context()

    def get(self, url: str, query: Mapping[str, object] = {}, token: str | None = None) -> httpx.Response:
        """The whole answer, whatever its status. The token does not follow a redirect to another server."""
        with _as_read_errors():
            given = {name: value for name, value in query.items() if value is not None}
            first = at = httpx.URL(url, params=given)
            for _ in range(MAX_REDIRECTS + 1):
                response = self._send(at, token if _origin(at) == _origin(first) else None)
                if not response.has_redirect_location:
                    return response
                at = at.join(response.headers["Location"])
        raise Refused(_NOWHERE)

    def _send(self, url: httpx.URL, token: str | None) -> httpx.Response:
        origin = _origin(url)
        login = {"Authorization": f"Bearer {token}"} if token else {}
        request = httpx.Request(
            "GET",
            url.copy_with(host=self.guard.admit(origin)),
            headers={"Host": url.netloc.decode(), **_HEADERS, **login},
            extensions={"sni_hostname": origin.host, "timeout": httpx.Timeout(TIMEOUT_SECONDS).as_dict()},
        )
        trusted = origin.scheme == "https" and self._ssl_context  # the certificates are slow to load
        pool = self._pools.get(origin) or self._pools.setdefault(origin, httpx.HTTPTransport(trusted))
        with closing(pool.handle_request(request)) as response:
            self.guard.record_response(origin, response.status_code, response.headers)
            body = bounded(response.iter_raw())
        # httpx would inflate it whole, however large it became.
        if response.headers.pop("Content-Encoding", None) == "gzip":
            body = bounded([zlib.decompressobj(31).decompress(body, MAX_ANSWER_BYTES + 1)])
        return httpx.Response(response.status_code, headers=response.headers, content=body)

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.close()


def _origin(url: httpx.URL) -> Origin:
    return Origin.of(f"{url.scheme}://{url.netloc.decode()}")


@contextmanager
def _as_read_errors() -> Iterator[None]:
    try:
        yield
    except (httpx.InvalidURL, ValueError):
        raise Refused(_NOWHERE) from None
    except (httpx.ConnectError, httpx.TimeoutException):
        raise Unreachable("the server does not answer") from None
    except (httpx.HTTPError, zlib.error):
        raise BadResponse("the answer broke off") from None
