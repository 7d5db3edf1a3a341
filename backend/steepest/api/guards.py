"""What every request passes through: a limit on its size, and security headers on its reply."""

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from steepest.settings import Limits

POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; worker-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'"
)
_HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


_FORM_OVERHEAD_BYTES = 2**16


def guarded(app: ASGIApp, limits: Limits) -> ASGIApp:
    # FastAPI's own max_body_size answers in plain text, and not in the shape of our errors.
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        upload = scope["path"].endswith("/datasets")
        room = limits.max_upload_bytes + _FORM_OVERHEAD_BYTES if upload else limits.max_body_bytes
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        received = 0

        async def receive_limited() -> Message:
            nonlocal received
            if declared <= room:
                message = await receive()
                received += len(message.get("body", b""))
                if received <= room:
                    return message
            raise HTTPException(413)

        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        return await app(scope, receive_limited, send_secured)

    return guard
