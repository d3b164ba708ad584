"""Keeping other sites and oversized requests away from the page."""

import hashlib
import re
from base64 import b64encode

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from covey.text import Text

MAX_UPLOAD_BYTES = 2_000_000_000

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'self'"
_HEADERS = {
    "content-security-policy": f"{_NOTHING_ELSE}; frame-ancestors 'none'; "
    + "; ".join(
        f"{kind}-src 'self'" for kind in ("script", "style", "img", "font", "connect", "frame")
    ),
    "cache-control": "no-store",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def report_policy(html: str) -> str:
    """Return a policy that allows the report's own style and script, and nothing else."""

    def hashes(tag: str) -> str:
        sources = re.findall(f"<{tag}>(.*?)</{tag}>", html, re.DOTALL)
        digests = (
            b64encode(hashlib.sha256(source.encode()).digest()).decode() for source in sources
        )
        return " ".join(f"'sha256-{digest}'" for digest in digests)

    allowed = f"style-src {hashes('style')}; script-src {hashes('script')}; font-src data:"
    return f"{_NOTHING_ELSE}; frame-ancestors 'self'; {allowed}"


def too_large() -> Text:
    return Text("web.too_large", most=MAX_UPLOAD_BYTES / 1e9)


class Guards:
    """Checks Host, against DNS rebinding, and Origin, against forms on other sites."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_UPLOAD_BYTES:
                raise HTTPException(413, str(too_large()))
            return message

        async def stamping(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        return await (_refusal(scope) or self.app)(scope, counting, stamping)


def _refusal(scope: Scope) -> PlainTextResponse | None:
    headers = Headers(scope=scope)
    host, length = headers.get("host", ""), headers.get("content-length", "")
    if not _LOCAL_HOST.fullmatch(host):
        return PlainTextResponse("covey answers only at 127.0.0.1 and localhost.", 400)
    is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
    is_sent_by_other = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign or (is_sent_by_other and scope["method"] != "GET"):
        return PlainTextResponse("covey takes no requests from other sites.", 403)
    if length.isdecimal() and int(length) > MAX_UPLOAD_BYTES:
        return PlainTextResponse(str(too_large()), 413, {"connection": "close"})
    return None
