"""Neo4j's jars: fetched once into the cache, and checked against the committed hashes."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from arborvec import settings
from arborvec.errors import DatabaseError, InputError
from arborvec.output import log, progress, replacing

_ATTEMPTS = 3
_MIRROR = "ARBORVEC_MAVEN_MIRROR"


@dataclass(frozen=True)
class Jar:
    """`coordinate` is group:name:version, with :classifier on a few."""

    coordinate: str
    sha256: str

    @property
    def path(self) -> Path:
        name = self.coordinate.split(":")[1]
        return settings.cache() / "jars" / f"{name}-{self.sha256[:12]}.jar"

    @property
    def place_in_repository(self) -> str:
        group, name, version, *classifier = self.coordinate.split(":")
        file = "-".join([name, version, *classifier])
        return f"{group.replace('.', '/')}/{name}/{version}/{file}.jar"

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def is_cached(self) -> bool:
        return self.path.is_file() and self.matches(self.path.read_bytes())


def listed(version: str) -> list[Jar]:
    lines = Path(__file__).with_name(f"neo4j-{version}.jars").read_text().splitlines()
    return [Jar(*line.split()) for line in lines]


def ensure(jars: list[Jar], mirror: str | None = None) -> list[Path]:
    """The jars' paths, after fetching any that is missing or damaged."""
    missing = [jar for jar in jars if not jar.is_cached()]
    if missing:
        log.info("Fetching %d of Neo4j's %d jars into the cache.", len(missing), len(jars))
        with progress("Fetching Neo4j", len(missing), "jars") as advance:
            pool = ThreadPoolExecutor(8)
            try:
                for _ in pool.map(lambda jar: _fetch(jar, mirror), missing):
                    advance(1)
            finally:
                pool.shutdown(cancel_futures=True)
    return [jar.path for jar in jars]


def _fetch(jar: Jar, mirror: str | None) -> None:
    """No error quotes the mirror's URL or chains to one that does: it may hold a password."""
    # jgo's own resolver calls every refusal "not found", and quotes the URL.
    from jgo.constants import MAVEN_CENTRAL_URL
    from jgo.util import http

    address, login = _split_login(mirror or MAVEN_CENTRAL_URL)
    for _ in range(_ATTEMPTS):
        mend = "Check the network and run the command again"
        try:
            answer = http.get(f"{address}/{jar.place_in_repository}", auth=login, timeout=60)
        except (OSError, ValueError) as error:
            cause = _innermost(error)
            continue
        if answer.ok and jar.matches(answer.content):
            jar.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(jar.path) as scratch:
                scratch.write_bytes(answer.content)
            return
        cause = f"it answered {answer.status_code} {answer.reason}"
        if answer.ok:
            cause = "the file's SHA-256 is not the expected one"
        elif mirror and answer.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            mend = f"{'Check the' if login else 'Put a'} login in that URL, as USER:PASSWORD@HOST"
            break
        elif mirror and answer.status_code == HTTPStatus.NOT_FOUND:
            mend = "Check that the URL is the top of a Maven repository that has this file"
            break
    source = f"the mirror in {_MIRROR}" if mirror else "Maven Central"
    raise DatabaseError(
        f"Could not fetch {jar.coordinate} from {source}: {cause}. {mend}, or set NEO4J_URI to "
        "use another server."
    )


def _split_login(url: str) -> tuple[str, tuple[bytes, bytes] | None]:
    """The URL without its user and password, and those."""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        whole = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment)
        if whole and parts.scheme in ("http", "https"):
            address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
            login = unquote_to_bytes(parts.username or ""), unquote_to_bytes(parts.password or "")
            return address, login if any(login) else None
    raise InputError(
        f"{_MIRROR} is not a URL like https://USER:PASSWORD@HOST/PATH. In a password, write / as "
        "%2F, ? as %3F and # as %23."
    )


def _innermost(error: BaseException) -> str:
    """What the system said. The errors wrapped around that quote the URL."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or type(error).__name__
