"""Answering only the review page itself, on this machine."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"


class OwnPageOnly:
    """Refuses other host names, which a rebound domain would bring, and requests from other sites' pages."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", POLICY)
                headers.setdefault("Cache-Control", "no-cache")
                headers["Cross-Origin-Resource-Policy"] = "same-origin"
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        refusal = JSONResponse({"detail": "This server answers only its own page."}, 403)
        await (self.app if self._allows(scope) else refusal)(scope, receive, send_guarded)

    def _allows(self, scope: Scope) -> bool:
        if scope["type"] == "lifespan":
            return True
        headers = Headers(scope=scope)
        own_origin = f"http://{headers.get('host')}"
        # A link in a notebook, or in the sandboxed report, may open a page. It may not reach what is behind.
        opens_page = headers.get("sec-fetch-dest") == "document" and scope["path"].endswith(("/", ".html"))
        own_site = headers.get("sec-fetch-site", "none") in ("same-origin", "none") or opens_page
        return (
            headers.get("host") in self.hosts and headers.get("origin", own_origin) == own_origin and own_site
        )
