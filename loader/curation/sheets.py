"""Taking the cells that a person changed in a table of the tree as decisions."""

from collections.abc import Iterable, Mapping
from typing import Any

from arborvec.errors import StateError
from arborvec.loader.core import views
from arborvec.loader.core.concepts import label_heading, label_language
from arborvec.loader.core.decisions import Decision
from arborvec.loader.core.details import columns_of
from arborvec.loader.core.keys import PATH_MARK
from arborvec.loader.curation import deleted_rows, edits, origins
from arborvec.loader.curation.join import join
from arborvec.loader.curation.origins import Cells, Origin, cells_of, digest
from arborvec.loader.curation.taxonomy_updates import take_vector
from arborvec.loader.readers.taxonomy import TaxonomyFile
from arborvec.loader.store.draft import Draft
from arborvec.loader.store.nodes import Edge, Label, Node
from arborvec.output import counted, log, some


def origins_in(file: TaxonomyFile, tree: str) -> dict[str, Origin]:
    """The origins of the rows that were exported from this tree, by key."""
    cells = zip(file.tree.keys, file.origins or (), strict=False)
    return {key: origin for key, cell in cells if (origin := origins.parse(cell, tree, key))}


def apply(draft: Draft, file: TaxonomyFile, found: Mapping[str, Origin], *, replace: bool) -> None:
    """Decide what the file's rows ask for. `found` has their origins, if it is an export.

    An export's edits win over what it was exported with, and later changes to the tree over its
    other cells. Any other file yields to every decision, unless it is to `replace` them.
    """
    sheet = _Sheet(draft, file, found, replace)
    gone = deleted_rows.find(draft, file.tree, found)
    if not replace:
        _refuse(draft.record.name, gone.deleted, sheet.clashes)
    if stale := list(dict.fromkeys(sheet.stale + gone.later)):
        log.warning(
            "%s changed in the tree since this file was exported. Those changes stay: %s.",
            counted(len(stale), "entity"),
            some([sheet.now[key].name if key in sheet.now else key for key in stale]),
        )
    if overruled := list(dict.fromkeys(sheet.overruled)):
        log.warning(
            "The file disagrees with your decisions on %s. Those stay, unless you add "
            "--replace: %s.",
            *(counted(len(overruled), "entity"), some(overruled, 20)),
        )
    sheet.decide()
    join(draft, strict=True)
    edits.remove(draft, gone.deleted)
    sheet.report()


class _Sheet:
    def __init__(
        self, draft: Draft, file: TaxonomyFile, found: Mapping[str, Origin], replace: bool
    ) -> None:
        self.draft, self.file, self.origins, self.replace = draft, file, found, replace
        self.export = next((origin.export for origin in found.values()), None)
        headings = views.own_columns(file.tree).keys()
        given = file.given | {"parent", "name"} | ({"columns"} if headings else set())
        self.fields = [field for field in Cells._fields if field in given]
        # The cells to take over, by key and field; and the rows that are new.
        self.edits: dict[str, dict[str, Any]] = {}
        self.new: list[str] = []
        self.stale: list[str] = []
        self.clashes: list[str] = []
        self.overruled: list[str] = []
        tree = draft.stored_tree()
        self.now = dict(zip(tree.keys, cells_of(tree, with_own=True), strict=True))
        rows = self._with_paths(
            dict(zip(file.tree.keys, cells_of(file.tree, with_own=True), strict=True))
        )
        # A column that the file lacks stays as it is.
        for key in rows.keys() & self.now.keys() if any(tree.details) else ():
            unshown = [cell for cell in self.now[key].columns if cell[0] not in headings]
            rows[key] = rows[key]._replace(columns=tuple(sorted([*rows[key].columns, *unshown])))
        differing = {key: cells for key, cells in rows.items() if cells != self.now.get(key)}
        draft.load(differing)
        for key, cells in differing.items():
            if key in self.now:
                self._compare(key, cells)
            else:
                self._add(key, cells)

    def _with_paths(self, rows: dict[str, Cells]) -> dict[str, Cells]:
        """The rows, with the parent and name of an edited `path` where those cells are unedited."""
        if not self.file.paths:
            return rows
        paths, tree = dict(zip(rows, self.file.paths, strict=True)), self.draft.stored_tree()
        edited = {
            key: path.strip()
            for key, path in paths.items()
            if path.strip() and self._is_edited(key, path)
        }
        keys: dict[str, set[str]] = {"": {""}}
        if edited:
            keys = {path: {key} for key, path in zip(tree.keys, views.paths(tree), strict=True)}
            own: dict[str, set[str]] = {"": {""}}
            for key, path in paths.items():
                own.setdefault(path.strip() or "\0", set()).add(key)
            keys |= own
        ignored = []
        for key, path in edited.items():
            cells, origin, (above, _, name) = (
                rows[key],
                self.origins.get(key),
                path.rpartition(PATH_MARK),
            )
            parents = keys.get(above, set()) - {key}
            wanted: dict[str, Any] = {
                "parent": parents.pop() if len(parents) == 1 else None,
                "name": name,
            }
            for field, value in wanted.items():
                given = getattr(cells, field)
                is_free = digest(given) == origin.of(field) if origin else not given
                if value is not None and value != given and is_free:
                    cells = cells._replace(**{field: value})
            if (cells.parent, cells.name) != (wanted["parent"], name):
                ignored.append(cells.name)
            rows[key] = cells
        if ignored:
            log.warning(
                "The edited path of %s was not followed, since it leads to no single entity, "
                "or the parent or name column says otherwise: %s.",
                *(counted(len(ignored), "row"), some(ignored)),
            )
        return rows

    def _is_edited(self, key: str, path: str) -> bool:
        if origin := self.origins.get(key):
            return origin.of("path") not in (None, origins.path_digest(path))
        return key not in self.now

    def _mark(self, field: str, value: Any) -> str:
        """What a node notes of a cell that it has taken over from this export."""
        return digest([self.export, field, value])

    def _compare(self, key: str, cells: Cells) -> None:
        now, origin, said = self.now[key], self.origins.get(key), self.draft.decision(key)
        if self.export and (self.export.top or self.export.levels):
            # A part shows no parent that lies outside it.
            listed = self.file.tree.rows
            now = now._replace(also_under=tuple(up for up in now.also_under if up in listed))
        for field in self.fields:
            value, stored = getattr(cells, field), getattr(now, field)
            if value == stored or (field == "aliases" and set(value) == set(stored)):
                continue
            # The pin came with the parent that an earlier import took from this very sheet.
            if field == "pinned" and self.export and self._mark("parent", now.parent) in said.cells:
                continue
            exported = origin.of(field) if origin else None
            exported = digest(stored) if origin and exported is None else exported
            if digest(value) == exported:
                is_top = field == "parent" and self.export and self.export.top == digest(key)
                self.stale += [] if is_top else [key]
            elif self.export and self._mark(field, value) in said.cells:
                self.stale.append(key)
            elif origin or self.replace or not self._is_decided(said, field, value, stored):
                self.clashes += [key] if origin and digest(stored) != exported else []
                self.edits.setdefault(key, {})[field] = value
            else:
                self.overruled.append(now.name)

    def _is_decided(self, said: Decision, field: str, value: Any, stored: Any) -> bool:
        """Whether a decision from elsewhere than this export stands against a cell."""
        if self.export and self._mark(field, stored) in said.cells:
            return False
        if field == "parent":
            is_out = self.draft.decision(value).removed or self.draft.survivor(value)
            return bool(said.parent is not None or value in said.rejected or is_out)
        if field == "columns":
            decided = {*dict(said.columns), *map(label_heading, dict(said.labels))}
            return any(name in decided for name, _ in set(value) ^ set(stored))
        against = {
            "name": said.name,
            "pinned": said.parent,
            "categories": said.is_category,
            "definitions": said.definition,
            "aliases": said.aliases or said.dropped_aliases or None,
            "also_under": said.also_under or said.not_under or said.rejected or None,
        }
        return against[field] is not None

    def _add(self, key: str, cells: Cells) -> None:
        into = self.draft.survivor(key)
        said = self.draft.decision(into or key)
        if key in self.origins or (self.export and self._mark("row", key) in said.cells):
            self.stale.append(key)
        elif (into or said.removed) and not (self.export or self.replace):
            self.overruled.append(cells.name)
        else:
            self.new.append(key)
            self.edits[key] = {field: getattr(cells, field) for field in Cells._fields}

    def decide(self) -> None:
        draft, file = self.draft, self.file.tree
        for key in self.new:
            edits.readmit(draft, key)
            cells, old = self.edits[key], draft[key]
            label: Label = "Category" if cells["categories"] else "Entity"
            node = Node(label, Edge(cells["parent"]), name=cells["name"], made_by="hand")
            details = file.details[file.rows[key]]
            draft.put(key, node._replace(power=old.power, vector=old.vector, details=details))
            take_vector(draft, file, file.rows[key])
        parents = {cells["parent"] for cells in self.edits.values() if "parent" in cells}
        draft.load(parents)
        if lost := sorted(key for key in parents if not draft.has(draft.survivor(key) or key)):
            raise StateError(
                f"The file puts entities under {some(lost)}, which left the tree since the export. "
                "Choose other parents."
            )
        for key, cells in self.edits.items():
            marks = [self._mark(*cell) for cell in cells.items()] + [self._mark("row", key)]
            if "parent" in cells:
                edits.pin(draft, key, cells["parent"])
            said = _decided(draft.decision(key), draft[key], cells, self._further(key))
            if "columns" in cells and key in self.now:
                said = _with_own_cells(said, draft[key], self.now[key].columns, cells["columns"])
            draft.decide(key, said.but(cells=[*said.cells, *marks]) if self.export else said)

    def _further(self, key: str) -> set[str]:
        """An entity's further parents, of those that the file can show."""
        now = self.now.get(key)
        return {up for up in now.also_under if up in self.file.tree.rows} if now else set()

    def report(self) -> None:
        record, old = self.draft.record, {k: c for k, c in self.edits.items() if k in self.now}
        if renamed := [f"{self.now[k].name} to {c['name']}" for k, c in old.items() if "name" in c]:
            log.info(
                "%s renamed: %s.",
                counted(len(renamed), "entity was", "entities were"),
                some(renamed),
            )
        bare = [key for key in self.new if key not in self.draft.new_vectors]
        if bare and record.width and not record.encoder:
            log.warning(
                "%s no vector: %s.",
                counted(len(bare), "entity is new, and has", "entities are new, and have"),
                some(bare),
            )
        moved = sum("parent" in cells for cells in self.edits.values())
        log.info(
            "%s now pinned.",
            counted(moved, "edge was edited, and is", "edges were edited, and are"),
        )


def _decided(said: Decision, node: Node, cells: Mapping[str, Any], further: set[str]) -> Decision:
    """A node's decisions with these cells among them. The parent is not its business."""
    if "pinned" in cells and "parent" not in cells:
        said = said.but(parent=node.parent if cells["pinned"] else None)
    if cells.get("name", node.name) != node.name or ("name" in cells and said.name):
        said = said.but(name=cells["name"])
    if "categories" in cells:
        said = said.but(is_category=cells["categories"])
    if cells.get("definitions", node.definition) != node.definition:
        said = said.but(definition=cells["definitions"] or "")
    if "aliases" in cells:
        wanted = cells["aliases"]
        said = said.but(
            aliases=[a for a in wanted if a in said.aliases or a not in node.aliases],
            dropped_aliases=[a for a in (*said.dropped_aliases, *node.aliases) if a not in wanted],
        )
    if "also_under" in cells:
        added, dropped = set(cells["also_under"]) - further, further - set(cells["also_under"])
        said = said.but(
            also_under=[up for up in (*said.also_under, *sorted(added)) if up not in dropped],
            not_under=[up for up in (*said.not_under, *sorted(dropped)) if up not in added],
            rejected=[up for up in said.rejected if up not in added],
        )
    return said


def _with_own_cells(
    said: Decision, node: Node, before: Iterable[tuple[str, str]], after: Iterable[tuple[str, str]]
) -> Decision:
    """A node's decisions with the labels and own cells that differ among them."""
    old, new, own = dict(before), dict(after), columns_of(node.details)
    labels, columns = dict(said.labels), dict(said.columns)
    for heading in old | new:
        if old.get(heading) != new.get(heading):
            if heading not in own and (tag := label_language(heading)):
                labels[tag] = new.get(heading, "")
            else:
                columns[heading] = new.get(heading, "")
    return said.but(labels=labels, columns=columns)


def _refuse(tree: str, gone: list[str], clashes: list[str]) -> None:
    causes, mends = [], []
    if gone:
        causes.append(
            f"lacks {counted(len(gone), 'entity')} of the tree {tree!r}: {some(sorted(gone))}"
        )
        mends.append("delete them")
    if clashes:
        clashes = list(dict.fromkeys(clashes))
        causes.append(f"edits what was also changed in the tree since the export: {some(clashes)}")
        mends.append("let the file win")
    if causes:
        raise StateError(
            f"The file {', and '.join(causes)}. Add --replace to {' and '.join(mends)}."
        )
