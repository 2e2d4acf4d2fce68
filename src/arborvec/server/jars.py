"""Neo4j's jars: fetched once into the cache, and checked against the committed hashes."""

import hashlib
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from arborvec import settings
from arborvec.errors import DatabaseError
from arborvec.output import log, progress

_ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    """`coordinate` is group:name:version, with :classifier on a few."""

    coordinate: str
    sha256: str

    @property
    def path(self) -> Path:
        name = self.coordinate.split(":")[1]
        return settings.cache() / "jars" / f"{name}-{self.sha256[:12]}.jar"

    def matches(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def listed(version: str) -> list[Jar]:
    lines = Path(__file__).with_name(f"neo4j-{version}.jars").read_text().splitlines()
    return [Jar(*line.split()) for line in lines]


def ensure(jars: list[Jar], repository: str | None = None) -> list[Path]:
    """The jars' paths, after fetching any that is missing or damaged."""
    missing = [jar for jar in jars if not jar.matches(jar.path)]
    if missing:
        log.info("Fetching %d of Neo4j's %d jars into the cache.", len(missing), len(jars))
        with progress("Fetching Neo4j", len(missing), "jars") as advance:
            pool = ThreadPoolExecutor(8)
            try:
                for _ in pool.map(lambda jar: _fetch(jar, repository), missing):
                    advance(1)
            finally:
                pool.shutdown(cancel_futures=True)
    return [jar.path for jar in jars]


def _fetch(jar: Jar, repository: str | None) -> None:
    from jgo.maven import MavenContext

    group, name, version, *classifier = jar.coordinate.split(":")
    jar.path.parent.mkdir(parents=True, exist_ok=True)
    remotes = {"mirror": repository} if repository else None
    for _ in range(_ATTEMPTS):
        # jgo writes straight to its final path, so it gets a scratch folder.
        with tempfile.TemporaryDirectory(dir=jar.path.parent) as scratch:
            maven = MavenContext(
                repo_cache=Path(scratch), local_repos=[], remote_repos=remotes, timeout=60
            )
            try:
                component = maven.project(group, name).at_version(version)
                fetched = component.artifact(*classifier).resolve()
            except (OSError, RuntimeError) as error:
                cause = str(error)
                continue
            if jar.matches(fetched):
                fetched.replace(jar.path)
                return
            cause = "its SHA-256 is not the expected one"
    raise DatabaseError(
        f"Could not fetch {jar.coordinate}: {cause}. Check the network and run the command "
        "again, or set NEO4J_URI to use another server."
    )
