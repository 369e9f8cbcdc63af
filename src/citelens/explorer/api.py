"""Route the explorer's HTTP requests: /api/NAME to a method of `Views`, and all else to the page's files.

A request's query parameters become the method's arguments, and are validated by its annotations. An answer is
JSON, and so is an error: {"error": MESSAGE}.
"""

import threading
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from citelens.errors import CitelensError, format_validation_error
from citelens.explorer.access import AccessControl
from citelens.explorer.uploads import MAX_UPLOAD_BYTES
from citelens.explorer.views import Views

FORM_OVERHEAD_BYTES = 2**20  # A form may be this much larger than the files in it.
BodyReader = Callable[[Request], Awaitable[dict[str, Any]]]


async def _no_body(request: Request) -> dict[str, Any]:
    return {}


async def _files(request: Request) -> dict[str, Any]:
    """Return the files of a multipart form, each as its name and its content."""
    async with request.form() as form:
        uploads = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
        return {"files": [(upload.filename or "", await upload.read()) for upload in uploads]}


async def _json_object(request: Request) -> dict[str, Any]:
    """Return the members of the JSON object that was sent."""
    try:
        return {**await request.json()}
    except (ValueError, TypeError):
        raise CitelensError("The request's body is no JSON object. Send one.") from None


# Each request has its HTTP method, its path under /api/, the method of `Views` and the reader of its body.
ENDPOINTS: list[tuple[str, str, str, BodyReader]] = [
    *(("GET", name, name, _no_body) for name in ("about", "map", "search", "digest", "library")),
    *(("GET", name, name, _no_body) for name in ("paper", "links", "neighbours", "similar", "suggest")),
    ("GET", "track-record", "track_record", _no_body),
    ("POST", "upload", "upload", _files),
    ("GET", "upload", "uploaded", _no_body),
    ("POST", "library/files", "add_files", _files),
    ("POST", "library/papers", "add_papers", _json_object),
    ("DELETE", "library", "remove_from_library", _no_body),
    ("POST", "export", "export", _json_object),
]


def build_app(views: Views, token: str) -> ASGIApp:
    """Return the ASGI application of the page and its API."""
    one_at_a_time = threading.Lock()  # The views load and cache data, and a `Lens` serves one thread.

    def endpoint(view: Callable[..., Any], read_body: BodyReader) -> Callable[[Request], Awaitable[Response]]:
        validated = validate_call(view)

        def answer(arguments: dict[str, Any]) -> Response:
            with one_at_a_time:
                return JSONResponse(validated(**arguments))

        async def respond(request: Request) -> Response:
            # A form's empty field means the same as no parameter.
            query = {name: value for name, value in request.query_params.items() if value and name != "token"}
            return await run_in_threadpool(answer, query | await read_body(request))

        return respond

    routes = [
        Route(f"/{path}", endpoint(getattr(views, name), read_body), methods=[method])
        for method, path, name, read_body in ENDPOINTS
    ]
    page = StaticFiles(packages=[("citelens.explorer", "static")], html=True)
    app = Starlette(
        routes=[Mount("/api", routes=routes), Mount("/", page)],
        exception_handlers=dict.fromkeys((CitelensError, ValidationError, HTTPException, Exception), _error),
        max_body_size=MAX_UPLOAD_BYTES + FORM_OVERHEAD_BYTES,
    )
    return AccessControl(app, token)


def _error(request: Request, error: Exception) -> Response:
    """Return the reply that tells the reader of an error."""
    status: int = HTTPStatus.BAD_REQUEST
    if isinstance(error, CitelensError):
        message = str(error)
    elif isinstance(error, ValidationError):
        message = f"The request is not valid. {format_validation_error(error)}."
    elif isinstance(error, HTTPException):
        status, message = (
            error.status_code,
            f"{error.detail.rstrip('.')}. docs/explorer.md lists the requests.",
        )
    else:
        status = HTTPStatus.INTERNAL_SERVER_ERROR
        message = f"citelens failed: {error!r}. If the results have changed, start it again; else report it."
    return JSONResponse({"error": message}, status)
