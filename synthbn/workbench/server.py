"""Serves the workbench on this computer alone."""

import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from werkzeug.serving import BaseWSGIServer, make_server

from synthbn.model.problems import Place, refusal
from synthbn.workbench.app import make_app
from synthbn.workbench.bench import Bench, CommandLine, Workers
from synthbn.workbench.guard import LOOPBACK, Guard


@contextmanager
def listening(folder: Path, port: int, workers: Workers, spell: CommandLine) -> Iterator[tuple[BaseWSGIServer, str]]:
    """The server, and its address. Port 0 is any that is free."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"This cannot be the project's folder: {error.strerror}."
        raise refusal("cannot-write", message, Place(str(folder)), "name a folder, not a file.") from error
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        fix = "choose another, or leave the option out."
        raise refusal("port-taken", f"Port {port} cannot be used.", Place(option="port"), fix) from error
    logging.getLogger("werkzeug").disabled = True  # it would print each address, and so the key
    key = secrets.token_urlsafe(24)
    app = Guard(make_app(Bench(folder.resolve(), workers, spell)), key)
    with listener, make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno()) as server:
        yield server, f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/"
