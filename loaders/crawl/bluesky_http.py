"""XRPC queries through `atproto`, with the gate in its transport."""
# mypy: disable-error-code="import-untyped"

import json
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

import httpx
from atproto_client import Client
from atproto_client.exceptions import AtProtocolError, RequestErrorBase
from atproto_client.models.dot_dict import DotDict
from atproto_client.request import Request

from .failures import Missing, Refused, Unreachable, for_status
from .gate import TIMEOUT_SECONDS, USER_AGENT, Gate, Origin, bounded
from .records import Json


class GatedTransport(httpx.BaseTransport):
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        # A pool for each name: hosts that share an address must not share a TLS session.
        self._pools: dict[Origin, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        origin = Origin.of(f"{request.url.scheme}://{request.url.netloc.decode()}")
        pinned = httpx.Request(
            request.method,
            request.url.copy_with(host=self._gate.admit(origin)),
            headers=request.headers,
            extensions={**request.extensions, "sni_hostname": origin.host},
        )
        # httpx inflates a chunk whole, so only an uncompressed answer can be held to a size.
        pinned.headers["Accept-Encoding"] = "identity"
        pool = self._pools.get(origin) or self._pools.setdefault(origin, httpx.HTTPTransport())
        response = pool.handle_request(pinned)
        try:
            self._gate.note(origin, response.status_code, response.headers)
            body = bounded(response.iter_raw())
        finally:
            response.close()
        # Without a type, atproto hands over bytes. Its parser rejects a page for half an emoji.
        for header in ("Content-Type", "Content-Encoding"):
            response.headers.pop(header, None)
        return httpx.Response(response.status_code, headers=response.headers, content=body)

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.close()


class Xrpc:
    def __init__(self, gate: Gate) -> None:
        self._request = Request(transport=GatedTransport(gate), timeout=TIMEOUT_SECONDS, max_redirects=5)
        self._request.add_additional_header("User-Agent", USER_AGENT)
        self._clients: dict[str, Client] = {}

    def query(self, server: str, method: str, **parameters: object) -> Json:
        """The raw answer: the typed calls reject a whole page for one overlong name."""
        if server not in self._clients:
            self._clients[server] = Client(server, request=self._request)
        given = DotDict({name: value for name, value in parameters.items() if value is not None})
        with _our_errors():
            return json.loads(self._clients[server].invoke_query(method, params=given).content)

    def data_server(self, did: str, directory: str) -> str:
        """The address that holds an account's own records, from its DID document."""
        if did.startswith("did:web:"):
            url = f"https://{unquote(did.removeprefix('did:web:'))}/.well-known/did.json"
        else:
            url = f"{directory.rstrip('/')}/{did}"
        with _our_errors():
            document = json.loads(self._request.get(url=url).content)
        for service in document["service"]:
            if service["id"].endswith("#atproto_pds"):
                return str(service["serviceEndpoint"])
        raise Refused("its DID document names no server")

    def close(self) -> None:
        self._request.close()


@contextmanager
def _our_errors() -> Iterator[None]:
    try:
        yield
    except (httpx.TooManyRedirects, httpx.InvalidURL):
        raise Refused("it points to an address that leads nowhere") from None
    except (AtProtocolError, httpx.HTTPError) as error:
        response = error.response if isinstance(error, RequestErrorBase) else None
        if response is None:
            raise Unreachable("the server does not answer") from None
        if response.status_code == 400:
            raise Missing("it is not found, or is deactivated or taken down") from None
        raise for_status(response.status_code) from None
