"""The vectors that an encoder has made, on disk. SQLite lets several processes share them."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np

from arborvec import settings
from arborvec.loader.core.arrays import Floats
from arborvec.output import log

# Format 1 may hold the vectors of a tokenizer with no vocabulary, so it is never read.
FORMAT = 2
_WAIT_SECONDS = 60


class TextCache:
    """One encoder's vectors, by text. If the file cannot be used, texts are only encoded again."""

    def __init__(self, identity: str) -> None:
        # With the format in its name, releases that differ in it can share the folder.
        name = f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.format{FORMAT}.sqlite"
        self.path = settings.cache() / "encoded" / name
        self._usable = True

    def read(self, texts: Sequence[str]) -> list[Floats | None]:
        found: list[Floats | None] = [None] * len(texts)
        if self._usable:
            with self._warning(), self._opened() as store:
                for place, text in enumerate(texts):
                    asked = store.execute("SELECT vector FROM vectors WHERE text = ?", [_key(text)])
                    if row := asked.fetchone():
                        found[place] = np.frombuffer(row[0], "<f4")
        return found

    def write(self, texts: Sequence[str], vectors: Floats) -> None:
        if self._usable:
            rows = zip(map(_key, texts), map(bytes, vectors.astype("<f4")), strict=True)
            with self._warning(), self._opened() as store:
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Open the cache for one transaction."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=_WAIT_SECONDS)) as store, store:
            store.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB)")
            store.execute("BEGIN")
            yield store

    @contextmanager
    def _warning(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._usable = False
            log.warning(
                "Cannot use the cache %s: %s. Delete it, or set ARBORVEC_CACHE.", self.path, error
            )


def _key(text: str) -> bytes:
    """A text's digest, so that a shared cache does not spell out users' texts."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
