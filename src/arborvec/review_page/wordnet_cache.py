"""Filling the cache of WordNet's nouns, with which short English items are read."""

import subprocess
import sys

from arborvec.loader.text import nouns

_PROGRAM = f"from {nouns.__name__} import read_nouns; read_nouns('eng')"


class WordNetCache:
    """It takes 20 seconds once. In a thread, that would slow every request meanwhile."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def start_filling(self) -> None:
        if not (self._is_closed or nouns.cache_file("eng").exists()):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM], stderr=subprocess.DEVNULL
            )

    @property
    def is_filling(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def wait(self) -> None:
        if self._process:
            self._process.wait()
        # If that process failed, this tries again, and says why.
        nouns.read_nouns("eng")

    def close(self) -> None:
        self._is_closed = True
        if self._process:
            self._process.terminate()
            self._process.wait()
