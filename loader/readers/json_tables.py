"""Tables in JSON and JSON Lines. pandas' and Arrow's readers would turn ids into numbers."""

import json
import re
from collections.abc import Iterator
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.readers.files import open_text, read_whole, suffix
from arborvec.loader.readers.frames import Frame, checked_format, open_records
from arborvec.settings import PathLike

MAX_JSON_BYTES = 500_000_000
MAX_JSON_LINE = 2**24


def is_json(start: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"(\\.|[^"\\\n])*"\s*:', start))


def open_json(path: PathLike, start: bytes) -> Frame:
    """JSON Lines, a list of objects, an object that holds one, or objects within `children`."""
    is_named_so = (
        suffix(path) in (".jsonl", ".ndjson") and b"[" not in start.lstrip()[:4].split(b"{")[0]
    )
    if is_named_so or re.match(rb"[^\n\[]*\{[^\n]*\}\s*\n\s*\{", start):
        return open_records(str(path), _json_lines(path))
    text = read_whole(path, MAX_JSON_BYTES, "JSON that is not JSON Lines")
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        if getattr(error, "msg", "") == "Extra data":
            return open_records(str(path), _json_lines(path))
        raise InputError(f"Cannot read {path} as JSON: {error}.") from error
    stamp = None
    if isinstance(content, dict) and "entities" in content:
        stamp = checked_format(str(path), str(content.get("format")))
    if isinstance(content, dict) and "children" not in content:
        content = _listed(content)
    if isinstance(content, dict) or any(map(_children, content)):
        content = _unnested(content if isinstance(content, list) else [content])
    elif content and all(isinstance(each, str) for each in content):
        content = [{"name": name} for name in content]
    return open_records(str(path), content, stamp)


def _listed(content: dict[str, Any]) -> list[Any]:
    lists = [each for each in content.values() if isinstance(each, list) and each]
    if tables := [each for each in lists if isinstance(each[0], dict)]:
        return max(tables, key=len)
    if len(lists) == len(content) and all(isinstance(each[0], int | float) for each in lists):
        return [{"name": name, "vector": vector} for name, vector in content.items()]
    if all(isinstance(each, dict) and "name" in each for each in content.values()):
        return [{"id": key} | record for key, record in content.items()]
    if all(isinstance(each, dict | list) for each in content.values()):
        return [{"path": path} for path in _key_paths(content, [])]
    return [content]


def _key_paths(nested: Any, above: list[str]) -> Iterator[list[str]]:
    """The paths of `{"Garden": {"Tools": ["Rakes"]}}`."""
    if isinstance(nested, dict):
        for name, inner in nested.items():
            yield [*above, name]
            yield from _key_paths(inner, [*above, name])
    elif isinstance(nested, list):
        for inner in nested:
            yield from _key_paths(inner, above)
    elif nested:
        yield [*above, str(nested)]


def _children(record: Any) -> list[Any]:
    found = record.get("children") if isinstance(record, dict) else None
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def _unnested(records: list[Any]) -> Iterator[Any]:
    """Each object with the id or the path of the one that holds it."""
    stack: list[tuple[Any, list[Any]]] = [(record, []) for record in reversed(records)]
    while stack:
        record, above = stack.pop()
        if not isinstance(record, dict):
            yield record
            continue
        path = [*above, {name: cell for name, cell in record.items() if name != "children"}]
        if "id" in record:
            yield {"parent_id": above[-1].get("id") if above else None} | path[-1]
        else:
            yield path[-1] | {"path": path}
        stack += [(child, path) for child in reversed(_children(record))]


def _json_lines(path: PathLike) -> Iterator[Any]:
    with open_text(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_JSON_LINE), ""), 1):
            if len(line) == MAX_JSON_LINE:
                raise InputError(f"{path}, line {number}: it is over 16 MB, which is the limit.")
            try:
                yield from [json.loads(line)] if line.strip() else []
            except (json.JSONDecodeError, RecursionError) as error:
                cause = getattr(error, "msg", "it is nested too deep")
                raise InputError(f"{path}, line {number}: this is not JSON: {cause}.") from error
