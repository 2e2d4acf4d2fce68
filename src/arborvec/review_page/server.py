"""Serving one tree's page on loopback, from a thread."""

import logging
import os
import secrets
import socket
import threading
from contextlib import ExitStack, closing, suppress
from typing import Any, Self

from arborvec.api.connection import connect
from arborvec.cypher.database import Database
from arborvec.errors import ArborvecError, InputError
from arborvec.loader.store import access
from arborvec.server.local import LocalServer

_THREADS = 8


class ReviewServer:
    """A running review page. `url` opens it, and `close`, or the end of a `with`, stops it.

    with arborvec.review("shop") as page:
        print(page.url)
        page.wait()
    """

    def __init__(self, tree: str | None, port: int, db: Database | None) -> None:
        import waitress

        from arborvec.review_page.findings import PlacerCache
        from arborvec.review_page.mirror import Mirror
        from arborvec.review_page.routes import create_app

        self._is_local = db is None and not os.environ.get("NEO4J_URI")
        with ExitStack() as stack:
            listener = stack.enter_context(_listen(port))
            db = db or stack.enter_context(connect())
            access.settle(db)
            self._mirror, secret = Mirror(db, tree), secrets.token_urlsafe(24)
            placers = stack.enter_context(closing(PlacerCache(self._mirror)))
            app = create_app(self._mirror, placers, secret, self._reconnect)
            # A page that asks for its scripts all at once is no cause for a warning.
            logging.getLogger("waitress.queue").setLevel(logging.ERROR)
            self._channels: dict[int, Any] = {}
            self._server: Any = waitress.create_server(
                app,
                self._channels,
                sockets=[listener],
                threads=_THREADS,
                asyncore_use_poll=True,
                # Waitress takes in the whole body before Flask sees the request, or its secret.
                max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
            )
            self._resources = stack.pop_all()
        self.tree, self.url = self._mirror.name, f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.url += f"/{secret}/"
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        """Waitress's own loop cannot be stopped from another thread."""
        while not self._closed.is_set():
            self._server.asyncore.loop(timeout=1, use_poll=True, map=self._channels, count=1)

    def _reconnect(self) -> None:
        """The driver finds a server that is back. The local one may be back on another port."""
        status = LocalServer().status() if self._is_local else None
        if status and status.uri != self._mirror.db.address:
            with suppress(ArborvecError):
                self._mirror.db = self._resources.enter_context(connect())

    def wait(self) -> None:
        """Block until the page is closed from another thread, or until Ctrl-C."""
        with suppress(KeyboardInterrupt):
            # On Windows, Ctrl-C does not end a wait.
            while not self._closed.wait(0.5):
                pass

    def close(self) -> None:
        """Let the changes that are under way end, and stop serving."""
        if self._closed.is_set():
            return
        self._server.task_dispatcher.shutdown(timeout=30)
        self._closed.set()
        self._server.pull_trigger()
        self._thread.join()
        self._server.asyncore.close_all(self._channels)
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<The review page of {self.tree!r} at {self.url}>"


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"port is {port}, and must be from 0 to 65535.")
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another "
            "--port, or leave it out for a free one."
        ) from error
