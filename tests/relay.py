"""A loopback relay to the tests' own Neo4j, which drops connections as a load balancer does."""

import select
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import arborvec


class Relay:
    def __init__(self, idle_seconds=None):
        self._server = arborvec.LocalServer()
        self._target = ("127.0.0.1", urlsplit(self._server.status().uri).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._idle_seconds, self._open, self.dropped = idle_seconds, [], 0
        threading.Thread(target=self._accept, daemon=True).start()

    def connect(self):
        uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        return arborvec.connect(uri, "neo4j", self._server.password)

    def drop_all(self):
        for end in self._open:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        # Until the server has seen it, and rolled back.
        time.sleep(0.3)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.drop_all()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._target)
                self._open += ends
                threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, client, server):
        with client, server, suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while ready := select.select([client, server], [], [], self._idle_seconds)[0]:
                for end in ready:
                    if not (data := end.recv(2**16)):
                        return
                    (server if end is client else client).sendall(data)
            self.dropped += 1
