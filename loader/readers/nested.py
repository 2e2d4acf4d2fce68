"""JSON, JSON Lines and YAML. pandas' and Arrow's readers would turn ids into numbers."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from arborvec.errors import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.core.views import MAX_LEVELS
from arborvec.loader.readers.files import File
from arborvec.loader.readers.frames import Frame, checked_format, open_records
from arborvec.loader.readers.headings import WORDS, column_named, columns_of, letters
from arborvec.loader.readers.nesting import TOP, Nesting, too_deep
from arborvec.loader.readers.table import cell_text
from arborvec.output import some

MAX_JSON_BYTES = 500_000_000
MAX_JSON_LINE = 2**24
MAX_YAML_BYTES = 50_000_000
MAX_YAML_REPEATS = 1_000_000

_LISTS_OF_NAMES = ("items", "nodes", "terms", "topics")


def open_nested(file: File, choice: ColumnChoice, *, as_tree: bool) -> Frame:
    """A list of records, an object that holds one, or a tree of records or of names."""
    source, stamp = str(file.path), None
    content = _yaml(file) if file.format == "yaml" else _json(file)
    if isinstance(content, Iterator) and not as_tree:
        return open_records(source, content, "jsonl")
    content = list(content) if isinstance(content, Iterator) else content
    if isinstance(content, dict) and "entities" in content:
        stamp = checked_format(source, str(content.get("format")))
    walk = _Walk(file, choice, as_tree)
    content = walk.unwrapped(content)
    if isinstance(content, dict) and content:
        if isinstance(content.get("graphs"), list):
            return _obo_graphs(file, content["graphs"])
        if all(isinstance(v, list) and v and type(v[0]) in (int, float) for v in content.values()):
            content = [{"name": name, "vector": vector} for name, vector in content.items()]
        elif not any(isinstance(each, dict | list | None) for each in content.values()):
            content = [content]
    if not isinstance(content, list | dict):
        raise InputError(f"{source} holds a single value, and no list or object.")
    if isinstance(content, list):
        if content and isinstance(content[0], list):
            raise InputError(
                f"{source} is a list of lists. Give each row as an object with fields."
            )
        if all(isinstance(each, str) for each in content):
            return open_records(source, ({"name": name} for name in content), file.format)
        if all(map(walk.is_flat, content)):
            return open_records(source, content, file.format, stamp)
    return walk.frame(content)


def _json(file: File) -> Any:
    has_lines = re.match(r"\s*\{.*\}[ \t\r]*\n\s*\{", file.start)
    if has_lines or (file.format == "jsonl" and not file.start.lstrip().startswith("[")):
        return _json_lines(file)
    try:
        return json.loads(file.text(MAX_JSON_BYTES))
    except RecursionError:
        raise too_deep(file) from None
    except ValueError as error:
        raise InputError(f"Cannot read {file.path} as JSON: {error}.") from error


def _json_lines(file: File) -> Iterator[Any]:
    with file.lines() as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_JSON_LINE), ""), 1):
            where = f"{file.path}, line {number}"
            if len(line) == MAX_JSON_LINE:
                raise InputError(f"{where}: it is over 16 MB, which is the limit.")
            try:
                yield from [json.loads(line)] if line.strip() else []
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is too long or too deep")
                raise InputError(f"{where}: this is not JSON: {cause}.") from error


def _yaml(file: File) -> Any:
    import yaml

    base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    # `no` and `007` are names, so nothing but null and `<<` gets a meaning.
    resolvers = {
        start: [each for each in found if each[0].endswith((":null", ":merge"))]
        for start, found in base.yaml_implicit_resolvers.items()
    }
    loader = type("TextLoader", (base,), {"yaml_implicit_resolvers": resolvers})
    text = file.text(MAX_YAML_BYTES)
    try:
        # Aliases can expand without end, so the values are counted before any is built.
        opened: list[tuple[str | None, int]] = []
        sizes: dict[str | None, int] = {}
        total = repeats = 0
        for event in yaml.parse(text, loader):
            total += 1
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, total))
                sizes[event.anchor] = MAX_YAML_REPEATS + 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, before = opened.pop()
                sizes[anchor] = total - before
            elif isinstance(event, yaml.AliasEvent):
                total += sizes.get(event.anchor, 1)
                repeats += sizes.get(event.anchor, 1)
            if len(opened) > 2 * MAX_LEVELS + 4:
                raise too_deep(file)
            if repeats > MAX_YAML_REPEATS:
                raise InputError(
                    f"{file.path}: its aliases repeat over {MAX_YAML_REPEATS:,} values, which is "
                    "the limit."
                )
        documents = [each for each in yaml.load_all(text, loader) if each is not None]
    except (yaml.YAMLError, ValueError, KeyError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())[:200]
        raise InputError(f"Cannot read {file.path} as YAML: {cause}.") from error
    return documents[0] if len(documents) == 1 else documents


@lru_cache(1024)
def _field(fields: tuple[Any, ...], chosen: str | None, *roles: str) -> Any:
    """The field that the user chose, or else the surest of these roles."""
    names = list(map(str, fields))
    found = [column_named(names, chosen)] if chosen else []
    return next((fields[at] for at in (*found, *columns_of(names, *roles)) if at is not None), None)


class _Walk:
    """Finds the nodes of a document, whatever its lists of children are called."""

    def __init__(self, file: File, choice: ColumnChoice, as_tree: bool) -> None:
        self.nesting, self.choice, self.as_tree = Nesting(file), choice, as_tree
        # Children that are given as text, which may be an id or a name, with their holders.
        self.listed: list[tuple[str, int]] = []
        # The fields that have held children so far.
        self._holding: set[Any] = set()

    def _value(self, record: dict[Any, Any], chosen: str | None, *roles: str) -> Any:
        return record.get(_field(tuple(record), chosen, *roles))

    def _key(self, record: dict[Any, Any]) -> str:
        key = self._value(record, self.choice.key, "key", "code")
        return key if type(key) is str else "" if isinstance(key, dict | list) else cell_text(key)

    def _is_named(self, record: dict[Any, Any]) -> bool:
        name = self._value(record, self.choice.name, "name")
        if isinstance(name, dict):
            return any(str(tag)[:2] in WORDS["language"] and str(tag)[2:3] in "-_" for tag in name)
        return name is not None and not isinstance(name, list)

    def _is_record(self, value: Any) -> bool:
        return isinstance(value, dict) and bool(
            "children" in value or self._is_named(value) or self._key(value)
        )

    def _is_table(self, value: Any) -> bool:
        return isinstance(value, list) and bool(value) and self._is_record(value[0])

    def is_flat(self, value: Any) -> bool:
        """Whether it is a table's row, with no nodes within."""
        if self._is_record(value):
            return not self._branches(value)
        return isinstance(value, dict) and any(isinstance(c, str | int) for c in value.values())

    def unwrapped(self, content: Any) -> Any:
        """What stands beside a version or a title, as in {"version": 3, "categories": [...]}."""
        while isinstance(content, dict) and not (
            "children" in content or (self.as_tree and self._is_named(content))
        ):
            inner: dict[Any, Any] = {
                name: v for name, v in content.items() if isinstance(v, dict | list) and v
            }
            known = [v for name, v in inner.items() if name in WORDS["contents"]]
            tables = [v for v in inner.values() if isinstance(v, list) and self.is_flat(v[0])]
            tables = tables or [v for v in inner.values() if self._is_table(v)]
            found = known or ([] if "graphs" in content else tables)
            if len(found) != 1:
                break
            content = found[0]
        return content

    def _is_filed(self, record: dict[Any, Any]) -> bool:
        return isinstance(self._value(record, self.choice.path, "category", "categories"), str)

    def _branches(self, record: dict[Any, Any]) -> list[Any]:
        """The fields that hold a record's children."""
        inner = [name for name, value in record.items() if type(value) in (dict, list)]
        known = [name for name in inner if letters(str(name)) in WORDS["children"]]
        # A product that names its category holds reviews or offers, and no children.
        if known or not inner or not self.as_tree or self._is_filed(record):
            return known
        inner = [name for name in inner if letters(str(name)) not in WORDS["not_children"]]
        found = [name for name in inner if self._is_table(record[name])]
        recurring = [name for name in found if any(name in each for each in record[name] if each)]
        known = [name for name in found if letters(str(name)) in WORDS["contents"]]
        if len(found) > 1 and not (recurring or known):
            raise InputError(
                f"{self.nesting.file.path} has several lists that could be the children: "
                f"{some(list(map(str, found)))}. Rename the right one to 'children'."
            )
        self._holding.update(recurring or known or found)
        texts = [name for name in inner if name in self._holding or name in _LISTS_OF_NAMES]
        return recurring or known or found or texts

    def frame(self, content: Any) -> Frame:
        nesting = self.nesting
        try:
            self._walk(content, TOP)
        except RecursionError:
            raise too_deep(nesting.file) from None
        keyed, name = set(nesting.rows), self.choice.name or "name"
        first = next(filter(self._is_named, nesting.records), {name: ""})
        name = _field(tuple(first), self.choice.name, "name")
        for text, holder in self.listed:
            if text in keyed:
                nesting.hold(nesting.rows[text], holder)
            else:
                nesting.add({name: text}, holder)
        return nesting.frame()

    def _walk(self, value: Any, holder: int) -> None:
        if isinstance(value, list):
            for each in filter(None, value):
                self._walk(each, holder)
        elif self._is_record(value):
            self._add(value, holder)
        elif isinstance(value, dict):
            for name, inner in value.items():
                if self._is_record(inner):
                    self._add({"id" if self._is_named(inner) else "name": name} | inner, holder)
                elif not isinstance(inner, dict | list) and inner:
                    raise InputError(
                        f"{self.nesting.file.path}: {name!r} holds a value, and no children. Give "
                        "each node a 'name', or choose that field with --name-column."
                    )
                else:
                    self._walk(inner, self.nesting.add({"name": name}, holder))
        elif text := cell_text(value):
            self.listed.append((text, holder))

    def _add(self, record: dict[Any, Any], holder: int) -> None:
        nesting, branches, key = self.nesting, self._branches(record), self._key(record)
        children = [record[name] for name in branches]
        first = children[0][0] if not key and children and self._is_table(children[0]) else {}
        # A mere heading, above records that say where they belong.
        if first and self._key(first) and _field(tuple(first), None, "parent_key"):
            self._walk(children, holder)
            return
        up = _field(tuple(record), self.choice.parent, "parent_key", "parent")
        path = record["path"] if key and self._is_table(record.get("path")) else []
        cells = record.copy()
        for name in (*branches, up, "path" if path else up):
            cells.pop(name, None)
        above = self._add_path(path, key)
        row = nesting.add(cells, holder, key, is_full=bool(branches))
        if path:
            nesting.stated[row] = above
        elif stated := record.get(up):
            ups = stated if isinstance(stated, list) else [stated]
            keys = (self._key(each) if isinstance(each, dict) else cell_text(each) for each in ups)
            nesting.state(row, [each for each in keys if each not in ("", "0")])
        if children:
            self._walk(children, row)

    def _add_path(self, steps: list[Any], own_key: str) -> list[str]:
        """Add the ancestors that a record lists from the top down. Gives the last one's key."""
        above: list[str] = []
        for step in filter(self._is_record, steps):
            if (key := self._key(step)) and key != own_key:
                self.nesting.stated.setdefault(self.nesting.add(step, key=key), above)
                above = [key]
        return above


def _obo_graphs(file: File, graphs: list[Any]) -> Frame:
    nesting = Nesting(file)
    try:
        for graph in graphs:
            for node in graph.get("nodes", ()):
                meta = node.get("meta", {})
                if node.get("type", "CLASS") == "CLASS" and not meta.get("deprecated"):
                    record = {"id": node["id"], "name": node.get("lbl", node["id"])}
                    record["definition"] = meta.get("definition", {}).get("val")
                    record["aliases"] = [each["val"] for each in meta.get("synonyms", ())]
                    nesting.add(record, key=node["id"])
            for edge in graph.get("edges", ()):
                if edge["pred"] == "is_a" and edge["sub"] in nesting.rows:
                    nesting.state(nesting.rows[edge["sub"]], [str(edge["obj"])])
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read {file.path} as OBO Graphs: {error!r}.") from error
    return nesting.frame()
