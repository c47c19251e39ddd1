"""The application: the page, the API, and the checks that every request passes."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from graphrec.client import Graph
from graphrec.errors import GraphrecError, StoreError, UnknownUserError
from graphrec.web.access import Access
from graphrec.web.api import routes
from graphrec.web.upkeep import Upkeep

STATIC = Path(__file__).with_name("static")
MAX_BODY_BYTES = 16_384
_HEADERS = {
    # With trusted types on, the browser itself refuses to turn any text into markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def create_app(graph: Graph, access: Access, upkeep: Upkeep) -> FastAPI:
    # No /docs: FastAPI's pages for it load their scripts from another site.
    app = FastAPI(title="graphrec", version=version("graphrec"), docs_url=None, redoc_url=None)
    app.include_router(routes(graph, access, upkeep))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (GraphrecError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = _refusal(request, access) or await answer(request)
        response.headers.update(_HEADERS)
        return response

    return app


def _refusal(request: Request, access: Access) -> Response | None:
    headers = request.headers
    if not access.knows_host(headers.get("host", "")):
        return _problem(400, "This server does not go by that host name. Add it with --allow-host.")
    follows_a_link = "origin" not in headers and request.scope["path"] == "/"
    if not follows_a_link and not access.knows_origin(headers):
        return _problem(403, "Pages of other sites cannot call this server. Call it from your backend.")
    if "transfer-encoding" in headers:
        return _problem(411, "Send the body with a Content-Length.")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return _problem(413, f"A body can have at most {MAX_BODY_BYTES:,} bytes.")
    return None


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        refusal = _problem(error.status_code, error.detail)
        refusal.headers.update(error.headers or {})
        return refusal
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return _problem(422, f"{' '.join(map(str, first['loc']))}: {first['msg']}.")
    if isinstance(error, UnknownUserError):
        # The library's "did you mean" could name a private account.
        unknown = f"No single account has the id or handle `{error.typed}`."
        return _problem(404, unknown if error.typed else str(error))
    return _problem(503 if isinstance(error, StoreError) else 422, str(error))


def _problem(status: int, message: str) -> Response:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
