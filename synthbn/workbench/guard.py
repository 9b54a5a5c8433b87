"""Lets in only the user's own browser: on this computer, with the key, from the workbench's own pages."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug import Request, Response

LOOPBACK = "127.0.0.1"
_REFUSAL = "This is not the workbench's address. Use the whole address that synthbn printed when it started.\n"


@dataclass(frozen=True)
class Guard:
    """The key is the first part of every path. A cookie would also be sent to other programs on this computer."""

    app: WSGIApplication
    key: str

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        request = Request(environ)
        own_hosts = {f"{name}:{environ['SERVER_PORT']}" for name in (LOOPBACK, "localhost")}
        host = request.headers.get("Host")
        has_key = secrets.compare_digest((shift_path_info(environ) or "").encode(), self.key.encode())
        if has_key and host in own_hosts and request.origin in (None, f"http://{host}"):
            return self.app(environ, start_response)
        return Response(_REFUSAL, 403)(environ, start_response)
