"""The .cypher files, and what their headers say.

A file starts with `//` lines: its purpose, then `$name: meaning` for each parameter, or
`$name = JSON: meaning` for one that has a default.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from arborvec.errors import InputError

FOLDER = Path(__file__).parent
_PARAMETER = re.compile(r"\$(\w+)(?: = (.+?))?: .+")


@dataclass(frozen=True)
class Statement:
    name: str
    purpose: str
    text: str
    parameters: tuple[str, ...]
    defaults: Mapping[str, Any]

    def text_for(self, given: Mapping[str, Any]) -> str:
        """The text with `$($label)` spelt out, since Neo4j 5.26 scans every node to match it."""
        if "$($label)" not in self.text:
            return self.text
        # Cypher reads \u0060 as a backtick, even between backticks.
        escaped = given["label"].replace("\\", "\\u005C").replace("`", "``")
        return self.text.replace("$($label)", f"`{escaped}`")

    def bind(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """`given` with the defaults filled in. A wrong or missing parameter is an error."""
        bound = {**self.defaults, **given}
        for fault, names in (
            ("has no parameter", bound.keys() - self.parameters),
            ("needs the parameter", set(self.parameters) - bound.keys()),
        ):
            if names:
                raise InputError(
                    f"The query {self.name} {fault} {', '.join(sorted(names))}. "
                    f"It takes: {', '.join(self.parameters) or 'nothing'}."
                )
        return bound


@cache
def statement(path: str) -> Statement:
    """The statement at `path`, such as "queries/ancestors"."""
    text = (FOLDER / f"{path}.cypher").read_text(encoding="utf-8")
    header = re.findall(r"^// (.*)", re.split(r"^(?!//)", text, flags=re.M)[0], flags=re.M)
    declared = [match for line in header if (match := _PARAMETER.fullmatch(line))]
    return Statement(
        name=Path(path).name,
        purpose=" ".join(line for line in header if not line.startswith("$")),
        text=text,
        parameters=tuple(match[1] for match in declared),
        defaults={match[1]: json.loads(match[2]) for match in declared if match[2]},
    )


def in_folder(folder: str) -> list[str]:
    """The paths of all statements in one folder."""
    return [f"{folder}/{file.stem}" for file in sorted((FOLDER / folder).glob("*.cypher"))]


def stored_queries() -> dict[str, Statement]:
    """The queries that users run by name."""
    return {query.name: query for query in map(statement, in_folder("queries"))}
