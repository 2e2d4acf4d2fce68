"""Folders, the stated limits, and the check of a format's version."""

import os
from pathlib import Path

import platformdirs

from arborvec.errors import StateError

MAX_ENTITIES = 5_000_000
MAX_WIDTH = 8_192
# Neo4j's index keys end near 8 kB, and the tree's name shares the key.
MAX_NAME_BYTES = 7_000
MAX_TITLE_LENGTH = 100
# Neo4j walks a returned path recursively, and overflows its stack on a much longer one.
MAX_PATH_EDGES = 4_000

PathLike = str | os.PathLike[str]


def home() -> Path:
    """Where the local database and named models live."""
    chosen = os.environ.get("ARBORVEC_HOME") or platformdirs.user_data_dir("arborvec")
    return Path(chosen).expanduser().resolve()


def cache() -> Path:
    """Where downloads live. All homes share it."""
    chosen = os.environ.get("ARBORVEC_CACHE") or platformdirs.user_cache_dir("arborvec")
    return Path(chosen).expanduser().resolve()


def check_format(what: str, found: int, newest: int) -> None:
    if found > newest:
        raise StateError(
            f"{what} has format {found}, and this arborvec reads up to format {newest}. "
            "Upgrade arborvec."
        )
