"""Admit only the explorer's own page, and to the API only with the token that was made at the start.

The page's files hold nothing of the corpus and need no token. The token is never put in a cookie, since a
browser sends a host's cookies to all of its ports, on which other users may listen.
"""

import re
import secrets
from http import HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port is allowed, because an SSH tunnel may change it.
_LOOPBACK_HOST = re.compile(r"(?i)(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")
_FOREIGN = "Only the explorer's own page may ask. Open the address that `citelens explore` printed."
_NO_TOKEN = (
    "The explorer's token is missing, or is that of an earlier start. "
    "Open the whole address that `citelens explore` printed, with the part from ?token= on."
)
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class AccessControl:
    """This ASGI middleware checks a request's host, origin and token, and adds the security headers."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SECURITY_HEADERS)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        app = JSONResponse({"error": refusal}, HTTPStatus.FORBIDDEN) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> str | None:
        """Return why the request is refused, or None if it is admitted."""
        host = request.headers.get("Host", "")
        if not _LOOPBACK_HOST.fullmatch(host) or request.headers.get("Origin") not in (
            None,
            f"http://{host}",
        ):
            return _FOREIGN
        return (
            _NO_TOKEN if request.scope["path"].startswith("/api/") and not self._has_token(request) else None
        )

    def _has_token(self, request: HTTPConnection) -> bool:
        """Return whether the token came, as in Jupyter, in `?token=TOKEN` or `Authorization: token TOKEN`."""
        in_header = request.headers.get("Authorization", "").partition(" ")[2]
        candidates = (request.query_params.get("token", ""), in_header)
        return any(secrets.compare_digest(given.encode(), self._token) for given in candidates)
