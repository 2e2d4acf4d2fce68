"""The local server's neo4j.conf: arborvec's settings, and the user's from extra.conf."""

import os
import re
from pathlib import Path

from arborvec.errors import InputError
from arborvec.server.launch import LOOPBACK, Release

_HEADER = "# arborvec writes this file anew at every start. Put further settings in extra.conf."
_SETTING = re.compile(r"\s*(\w[^\s=:]*)")
# The one setting that Neo4j takes more than once.
_REPEATABLE = "server.jvm.additional"


def configuration(release: Release, bolt_port: int, http_port: int, extra: Path) -> str:
    """Neo4j refuses a repeated setting, so one in `extra` takes the place of the default."""
    addresses = {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.bolt.listen_address": f":{bolt_port}",
        "server.bolt.advertised_address": f":{bolt_port}",
        "server.http.listen_address": f":{http_port}",
        "server.http.advertised_address": f":{http_port}",
    }
    defaults = {
        "server.memory.pagecache.size": os.environ.get("ARBORVEC_PAGE_CACHE") or "1g",
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        **dict.fromkeys(release.switched_off, "false"),
    }
    own_lines = _lines_of(extra)
    own = _line_numbers(own_lines, extra)
    for name in own.keys() & addresses.keys():
        raise InputError(
            f"{extra} sets {name} on line {own[name]}, but arborvec chooses the local server's "
            "addresses. Remove that line, or run a server of your own and set NEO4J_URI."
        )
    kept = [f"{name}={value}" for name, value in (addresses | defaults).items() if name not in own]
    return "\n".join([_HEADER, *kept, *own_lines, ""])


def _lines_of(extra: Path) -> list[str]:
    if not extra.exists():
        return []
    from arborvec.loader.readers.files import open_text

    with open_text(extra) as stream:
        return stream.read().splitlines()


def _line_numbers(lines: list[str], path: Path) -> dict[str, int]:
    """The line on which each setting stands."""
    numbers: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        continues = number > 1 and lines[number - 2].endswith("\\")
        if continues or not (found := _SETTING.match(line)) or found[1] == _REPEATABLE:
            continue
        if found[1] in numbers:
            raise InputError(
                f"{path} sets {found[1]} twice, on lines {numbers[found[1]]} and {number}. "
                "Remove one of them."
            )
        numbers[found[1]] = number
    return numbers
