"""Random runs of every writing command, held against a small model of what is promised.

A decision beats the source, and a later decision an earlier one that it contradicts. One about an
absent row lies dormant. Where the rules leave a choice, the model asserts nothing.
ARBORVEC_SEEDS=20 runs 20 seeds for each kind of tree.
"""

import json
import os
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from random import Random

import pytest
from public import (
    above,
    family_rows,
    read_sheet,
    train_small_model,
    ups,
    whole,
    write_sheet,
)

import arborvec

WORDS = [
    *("apple", "pear", "plum", "peach", "mango", "lemon", "orange", "grapefruit", "salmon", "cod"),
    *("tuna", "trout", "crab", "lobster", "chicken", "duck", "turkey", "beef", "pork", "lamb"),
    *("brie", "cheddar", "parmesan", "ricotta", "basil", "thyme", "parsley", "dill", "cumin"),
    *("saffron", "paprika", "carrot", "turnip", "radish", "spinach", "kale", "beer", "rum"),
    *("whiskey", "coffee", "bagel", "brioche", "baguette", "toaster", "blender", "lunch", "dinner"),
    *("almond", "walnut", "cashew"),
]
# A guide takes only vectors that agree with those that it learnt from.
VECTORS = {row["name"]: row["vector"] for row in family_rows(6, 8)[0]}
IRI = "http://example.org/"
TAXONOMIES = ("imported", "skos")


@dataclass
class Model:
    """What the source last said, and what was decided. Everything is by key."""

    rows: dict
    absent: set = field(default_factory=set)
    pins: dict = field(default_factory=dict)
    cells: dict = field(default_factory=dict)
    rejected: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    merged: dict = field(default_factory=dict)
    aliases: set = field(default_factory=set)
    made: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    further: set = field(default_factory=set)
    # Nothing is promised of these keys' edges, of their texts, and of whether they exist.
    any_edge: set = field(default_factory=set)
    any_text: set = field(default_factory=set)
    optional: set = field(default_factory=set)
    sheet: list | None = None
    # A variant was added, and is not yet kept apart.
    may_fold: bool = False

    @property
    def listed(self):
        return [key for key in self.rows if key not in self.absent]

    def source_parents(self, key):
        """The children of an absent row are listed a level higher."""
        found = []
        for up in self.rows[key]["parents"]:
            while up in self.absent:
                up = next(iter(self.rows[up]["parents"]), None)
            found += [up] * (up is not None and up not in found)
        return found

    def forget_further(self, key):
        self.further = {pair for pair in self.further if key not in pair}

    def unpin(self, key):
        self.pins.pop(key, None)
        self.any_edge.add(key)

    def pin(self, key, parent):
        self.rejected.discard((key, parent))
        self.forget_further(key)
        chain = [parent]
        while chain[-1] in self.pins and chain[-1] != key:
            chain.append(self.pins[chain[-1]])
        # Dormant pins may close a cycle with this one, which is later.
        for earlier in chain if chain[-1] == key else ():
            self.unpin(earlier)
        if key != parent:
            self.pins[key] = parent

    def reject(self, key, parent):
        self.rejected.add((key, parent))
        self.further.discard((key, parent))
        self.any_edge.add(key)
        if self.pins.get(key) == parent:
            self.unpin(key)

    def loosen_children(self, key, nodes):
        """One that is here only while its own pin lies dormant may be pinned anew."""
        for child, node in nodes.items():
            if key in ups(node):
                self.any_edge.add(child)
            if node["parent"] == key != self.pins.get(child):
                self.unpin(child)

    def remove(self, key, nodes):
        self.removed.add(key)
        self.forget_further(key)
        self.made.pop(key, None)
        self.loosen_children(key, nodes)
        for each in [key, *(child for child, parent in self.pins.items() if parent == key)]:
            self.unpin(each)

    def merge(self, key, into, nodes):
        self.any_edge.add(into)
        self.forget_further(key)
        self.forget_further(into)
        self.labels.pop(key, None)
        self.loosen_children(key, nodes)
        self.merged = {old: into if new == key else new for old, new in self.merged.items()}
        self.merged[key] = into
        self.aliases = {(into if each == key else each, name) for each, name in self.aliases}
        self.aliases.add((into, nodes[key]["name"]))
        self.made.pop(key, None)
        self.unpin(key)
        if key in above(nodes, into):
            self.unpin(into)
        for pair in [pair for pair in self.rejected if key in pair]:
            self.rejected.remove(pair)
            child, parent = (into if each == key else each for each in pair)
            # It may now contradict an edge that a person has left as it is.
            if self.pins.get(child) == parent or (child in nodes and parent in ups(nodes[child])):
                self.unpin(child)
            elif child != parent:
                self.reject(child, parent)
        for child in [child for child, parent in self.pins.items() if parent == key]:
            self.unpin(child)
            if (child, into) not in self.rejected and child not in above(nodes, into):
                self.pin(child, into)

    def afresh(self, nodes):
        """What a replacing load leaves: the pins, and the hand-made categories that they need."""
        shelves = {key for key, kind in self.made.items() if kind == "category"}
        ends = (set(self.listed) | shelves) & nodes.keys() | {""}
        pins = {key: parent for key, parent in self.pins.items() if {key, parent} <= ends}
        needed = {parent for key, parent in pins.items() if key not in shelves} & shelves
        return Model(
            self.rows,
            self.absent,
            pins,
            made=dict.fromkeys(needed, "category"),
            any_text=set(self.made) - self.rows.keys(),
            optional=(self.optional | self.made.keys() | nodes.keys()) - self.rows.keys() - needed,
        )

    def check_keys(self, nodes, computed):
        survivors = set(self.merged.values())
        wanted = {*self.listed, *self.made} - self.removed - self.merged.keys()
        assert not (lost := wanted - nodes.keys()), f"{lost} were lost"
        assert not (back := self.removed & nodes.keys()), f"{back} were removed"
        for key, into in self.merged.items():
            assert key not in nodes or into not in {*nodes, *self.removed}, f"{key} was merged"
        assert not nodes.keys() - wanted - survivors - self.merged.keys() - self.optional - computed

    def check_texts(self, nodes):
        for key, node in nodes.items():
            for cell in ("name", "definition"):
                inherits = cell == "definition" and key in self.merged.values()
                if (key, cell) in self.cells:
                    assert node[cell] == self.cells[key, cell], f"the decided {cell} of {key}"
                elif key in self.listed and key not in self.any_text and not inherits:
                    assert node[cell] == self.rows[key][cell], f"the source's {cell} of {key}"
        for key, alias in self.aliases:
            assert key not in nodes or alias in [*nodes[key]["aliases"], nodes[key]["name"]], key

    def check_edges(self, nodes):
        for key, parent in self.further:
            if key in nodes and parent in nodes and key not in above(nodes, parent):
                assert parent in ups(nodes[key]), f"{key} is also under {parent}"
        for key, parent in self.pins.items():
            if key in nodes and (parent in nodes or not parent):
                assert (nodes[key]["parent"], nodes[key]["pinned"]) == (parent, True), f"pin {key}"
        for key, parent in self.rejected:
            if key in nodes and parent in nodes:
                assert parent in nodes[key]["rejected"], f"{key} rejected {parent}"
                assert parent not in [guess[1] for guess in nodes[key]["guesses"]], key

    def check_source_edges(self, nodes):
        """Where no decision bears on an edge, the taxonomy has its way."""
        every = {key: {"parent": "", "also_under": []} for key in [*self.rows, *nodes]}
        for key, node in every.items():
            node["also_under"] += ups(nodes[key]) if key in nodes else []
            node["also_under"] += self.source_parents(key) if key in self.rows else []
            node["also_under"] += [self.merged[key]] if self.merged.get(key) in every else []
        self.any_edge |= {key for key in self.listed if key in above(every, key)}
        for key in (nodes.keys() & self.listed) - self.pins.keys() - self.any_edge:
            parents = self.source_parents(key)
            if {key, *parents} <= nodes.keys() - self.any_text - self.merged.keys():
                assert sorted(ups(nodes[key])) == sorted(parents), f"the source's parents of {key}"


class Person:
    """Runs random commands on the tree "t", and tells the model of each."""

    def __init__(self, db, folder, kind, ids, seed, options):
        self.db, self.folder, self.kind, self.ids, self.options = db, folder, kind, ids, options
        self.random, self.numbers, self.steps = Random(f"{kind} {ids} {seed}"), count(1), []
        words = list(VECTORS) if kind == "guided" else WORDS
        self.words = words[:20] + self.random.sample(words[20:], len(words) - 20)
        self.model, self.past, self.nodes, self.number = Model({}), [], {}, 1
        for _ in range(20):
            self.list_row(*self.new_row())

    def start(self):
        if self.kind in TAXONOMIES:
            arborvec.import_tree(self.source(), "t", db=self.db)
        else:
            arborvec.load(self.source(), "t", db=self.db, **self.options)
        self.nodes = whole(self.db, "t")
        self.check()

    # The source

    def word(self):
        return self.words.pop(0) if self.words else f"part {next(self.numbers)}"

    def vector(self):
        near = json.loads(self.random.choice(list(VECTORS.values())))
        return json.dumps([round(x + self.random.gauss(0, 0.1), 3) for x in near])

    def new_row(self, name=None):
        name, number = name or self.word(), next(self.numbers)
        key = f"{IRI}c{number}" if self.kind == "skos" else f"k{number}" if self.ids else name
        row = {"name": name, "definition": None, "parents": []}
        if self.kind in ("plain", "guided"):
            row["vector"] = VECTORS.get(name) or self.vector()
            row["count"] = self.random.randrange(5, 500)
        return key, row

    def list_row(self, key, row):
        self.model.rows[key] = row | {"parents": self.earlier_rows(key)}

    def earlier_rows(self, key):
        """Parents for a row of a taxonomy. They come before it, so that there is no cycle."""
        keys = list(self.model.rows)
        keys = keys[: keys.index(key) if key in keys else None][:7]
        wanted = 1 + (self.kind == "skos" and self.random.random() < 0.4)
        return self.random.sample(keys, wanted) if self.kind in TAXONOMIES and keys[1:] else []

    def table_row(self, key, row):
        return ({"id": key} if self.ids else {}) | {k: v for k, v in row.items() if k != "parents"}

    def source(self):
        model = self.model
        rows = {key: model.rows[key] for key in model.listed}
        parent = {key: next(iter(model.source_parents(key)), "") for key in rows}

        def path(key):
            return f"{path(parent[key])} > {key}" if parent[key] else key

        def concept(key):
            said = [f"<{key}> a skos:Concept", f'skos:prefLabel "{rows[key]["name"]}"@en']
            said += [f'skos:definition "{text}"@en' for text in [rows[key]["definition"]] if text]
            return "; ".join(said + [f"skos:broader <{up}>" for up in model.source_parents(key)])

        if self.kind == "skos":
            file, prefix = self.folder / "source.ttl", "<http://www.w3.org/2004/02/skos/core#>"
            lines = [f"@prefix skos: {prefix}", *map(concept, rows)]
            file.write_text("".join(f"{line} .\n" for line in lines))
        elif self.kind == "imported" and not self.ids:
            file = self.folder / "source.txt"
            file.write_text("".join(f"{path(key)}\n" for key in rows))
        else:
            table = [self.table_row(key, row) for key, row in rows.items()]
            if self.kind == "imported":
                table = [row | {"parent_id": parent[row["id"]]} for row in table]
            file = write_sheet(self.folder / "source.csv", table)
        return file

    def change_source(self, *, drop):
        model, random = self.model, self.random
        back = {key for key in sorted(model.absent) if random.random() < 0.7}
        steady = model.made.keys() | model.any_text
        keys = [key for key in model.listed[1:] if key not in steady]
        gone = {self.pick(keys)} if drop else set()
        model.absent = model.absent - back | gone
        self.list_row(*self.new_row())
        for key, row in model.made.items():
            if isinstance(row, dict) and self.is_waiting(key) and key not in model.rows:
                self.list_row(key, row)
                model.any_edge.add(key)
        key = self.pick([key for key in keys if key not in model.merged])
        row = model.rows[key]
        row["parents"] = self.earlier_rows(key)
        if self.ids:
            row["name"] = self.word()
        if self.ids or self.kind != "imported":
            row["definition"] = f"Text {next(self.numbers)}"
        if "vector" in row:
            row["vector"] = self.vector()
        self.steps.append(f"# the source loses {gone}, regains {back}, and has {key}: {row}")

    # Running and checking

    def is_waiting(self, key):
        return key in self.nodes and self.nodes[key]["kind"] == "newcomer"

    @property
    def filed(self):
        return [key for key in sorted(self.nodes) if not self.is_waiting(key)]

    def pick(self, keys=None, but=()):
        """Half of the time, one that a decision is about: that is where commands meet."""
        model = self.model
        keys = [key for key in (sorted(self.nodes) if keys is None else keys) if key not in but]
        # A merged row may stand in while its survivor is absent, and is then left alone.
        keys = [key for key in keys if key not in model.merged or key not in self.nodes] or keys
        decided = {*model.pins, *model.pins.values(), *model.removed, *model.made}
        decided |= {*model.merged, *model.merged.values(), *(key for key, _ in model.cells)}
        decided |= {key for pair in model.rejected for key in pair}
        preferred = [key for key in keys if key in decided and self.random.random() < 0.5]
        return self.random.choice(preferred if preferred and self.random.random() < 0.6 else keys)

    def call(self, function, *arguments, **options):
        shown = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in options.items())]
        self.steps.append(f"{function}({', '.join(shown)})")
        return getattr(arborvec, function)(*arguments, db=self.db, **options)

    def latest(self):
        return arborvec.history("t", limit=1, db=self.db)[0]["number"]

    def unchanged(self):
        assert whole(self.db, "t") == self.nodes and self.latest() == self.number

    def refused(self, *arguments, **options):
        with pytest.raises((arborvec.InputError, arborvec.StateError)):
            self.call(*arguments, **options)
        self.unchanged()

    def tried(self, *arguments, **options):
        """For a command that may be refused. Gives whether it ran."""
        try:
            self.call(*arguments, **options)
        except (arborvec.InputError, arborvec.StateError) as error:
            self.steps.append(f"# refused: {error}")
            self.unchanged()
            return False
        return True

    def done(self):
        """Look at what a command did. It made one entry, or changed nothing."""
        before, self.nodes, number = self.nodes, whole(self.db, "t"), self.latest()
        if number == self.number:
            assert self.nodes == before, "a change with no entry in the history"
        else:
            assert number == self.number + 1
            self.past.append((before, self.checked))
        self.number = number
        return before

    def check(self):
        model, nodes = self.model, self.nodes
        computed = {key for key, node in nodes.items() if node["kind"] == "category"}
        computed -= model.rows.keys()
        model.check_keys(nodes, computed if self.kind == "categories" else set())
        model.check_texts(nodes)
        model.check_edges(nodes)
        for key in model.labels.keys() & nodes.keys():
            found = arborvec.concept(arborvec.Key(key), "t", db=self.db)["labels"]
            assert found["de"] == model.labels[key], f"the label of {key}"
        if self.kind in TAXONOMIES:
            model.check_source_edges(nodes)
        for key, parent in list(model.pins.items()):
            if parent and parent not in {*nodes, *model.rows, *model.optional}:
                assert key not in nodes, f"{key} is pinned under {parent}, which went"
                model.unpin(key)
        self.checked = deepcopy(model)

    def loops(self, key, parent):
        return bool(parent) and (key == parent or key in above(self.nodes, parent))

    # The commands

    def move(self):
        key, parent = self.pick(), self.pick(["", *self.filed])
        if self.loops(key, parent):
            self.refused("move", key, parent)
        else:
            self.call("move", key, parent)
            self.done()
            self.model.pin(key, parent)

    def mistake(self):
        key = self.pick([key for key in self.filed if self.nodes[key]["also_under"]] or self.filed)
        self.refused("move", self.pick([key, *sorted(above(self.nodes, key))]), key)
        wrong = [("merge", key, key), ("rename", key, " "), ("remove", [key, "no such thing"])]
        self.refused(*self.random.choice(wrong))

    def rename(self):
        key, name = self.pick(), f"Mine {next(self.numbers)}"
        self.call("rename", key, name)
        self.done()
        self.model.cells[key, "name"] = name

    def edit(self):
        key, model, number = self.pick(self.filed), self.model, next(self.numbers)
        parent = self.pick(self.filed, but=[key])
        texts = {"definition": f"Said {number}", "alias": f"Alias {number}"}
        texts["label"] = {"de": f"Wort {number}"}
        if self.loops(key, parent):
            self.refused("edit", key, also_under=parent, **texts)
            self.call("edit", key, **texts)
        else:
            self.call("edit", key, also_under=parent, **texts)
            if not self.nodes[key]["parent"] and not self.nodes[key]["pinned"]:
                model.pin(key, parent)
            elif parent != self.nodes[key]["parent"]:
                model.further.add((key, parent))
            model.rejected.discard((key, parent))
            model.any_edge.add(key)
        self.done()
        model.cells[key, "definition"], model.labels[key] = texts["definition"], f"Wort {number}"
        model.aliases.add((key, texts["alias"]))

    def unpin(self):
        if pinned := [key for key in self.filed if self.nodes[key]["pinned"]]:
            self.call("edit", key := self.pick(pinned), unpin=True)
            parent = self.done()[key]["parent"]
            assert (self.nodes[key]["parent"], self.nodes[key]["pinned"]) == (parent, False)
            self.model.unpin(key)

    def merge(self):
        key = self.pick()
        into = self.pick(self.filed, but=[key])
        if not (self.loops(key, into) or self.loops(into, key)):
            self.call("merge", key, into)
        elif not self.tried("merge", key, into):
            return
        self.model.merge(key, into, self.done())

    def remove(self):
        self.call("remove", key := self.pick())
        self.model.remove(key, self.done())

    def reject(self):
        node = self.nodes[key := self.pick()]
        likely = ups(node) or [guess[1] for guess in node["guesses"][:1] if guess[1]]
        parent = self.pick(likely if likely and self.random.random() < 0.7 else self.filed, [key])
        self.call("reject", key, parent)
        self.done()
        self.model.reject(key, parent)

    def category(self):
        name, member, parent = f"Shelf {next(self.numbers)}", self.pick(), self.pick(self.filed)
        if self.loops(member, parent):
            self.refused("category", name, parent, members=[member])
            parent = ""
        key = self.call("category", name, parent, members=[member])["key"]
        assert key not in self.done()
        self.model.made[key], self.model.cells[key, "name"] = "category", name
        self.model.pin(key, parent)
        self.model.pin(member, key)

    def add_row(self, key, row, confidence=None):
        self.steps.append(f"# new.csv has {key}: {row}")
        file = write_sheet(self.folder / "new.csv", [self.table_row(key, row)])
        self.call("add", file, confidence=confidence)
        before = self.done()
        moved = [old for old, node in before.items() if self.nodes[old]["parent"] != node["parent"]]
        assert not moved or key in self.model.removed
        assert self.is_waiting(key) == (confidence == 1)
        self.model.made[key] = row

    def add(self):
        model = self.model
        again = sorted(model.removed & {*model.listed} - {*model.merged.values()})
        if again and self.random.random() < 0.6:
            key = self.random.choice(again)
            self.add_row(key, model.rows[key])
            model.removed.remove(key)
            model.any_text.add(key)
            model.cells = {at: text for at, text in model.cells.items() if at[0] != key}
        else:
            self.add_row(*self.new_row())

    def add_waiting(self):
        self.add_row(*self.new_row(), confidence=1)

    def accept(self):
        self.call("accept", 0)
        for key, node in self.done().items():
            if node["kind"] == "newcomer" and node["guesses"]:
                self.model.pin(key, node["guesses"][0][1])

    def keep_apart(self):
        key = self.pick(self.filed)
        other, name = self.pick(self.filed, but=[key]), self.nodes[key]["name"]
        taken = {*self.nodes, *self.model.removed, *self.model.merged, *self.model.optional}
        if self.kind == "categories" and name in WORDS and f"{name}s" not in taken:
            other, row = self.new_row(f"{name}s")
            self.add_row(other, row)
            self.check()
            self.checked.may_fold = True
        self.call("keep_apart", key, other)
        self.done()

    def update(self, rebuild=False):
        self.change_source(drop=True)
        preview = self.call("update", self.source(), rebuild=rebuild, dry_run=True)
        self.unchanged()
        assert self.call("update", self.source(), rebuild=rebuild) == preview
        before, listed = self.done(), {row["key"] for row in preview["changes"]}

        def cells(node):
            shown = ("name", "parent", "definition", "aliases", "kind", "also_under")
            return [node[cell] for cell in shown] if node and node["kind"] != "newcomer" else None

        for key in before.keys() | self.nodes.keys():
            assert key in listed or cells(before.get(key)) == cells(self.nodes.get(key)), (
                f"the dry run did not list {key}"
            )

    def rebuild(self):
        self.update(rebuild=True)

    def next_file(self):
        self.change_source(drop=False)
        self.call("import_tree", self.source(), "t")
        self.done()

    def load_again(self):
        self.call("load", self.source(), "t", replace=True, **self.options)
        self.model = self.model.afresh(self.done())

    def edit_export(self, top=None):
        file, model, nodes = self.folder / "sheet.csv", self.model, self.nodes
        self.call("export", file, under=top)
        rows = {row["key"]: row for row in read_sheet(file)}
        keys, fresh = sorted(rows), f"Row {next(self.numbers)}"
        cells = {
            (self.pick(keys), cell): f"Typed {next(self.numbers)}"
            for cell in ("name", "definition")
        }
        moved = self.pick(keys, but=[top])
        free = [key for key in keys if not self.loops(moved, key) and key not in ups(nodes[moved])]
        parents = self.random.sample(free, 1) if free else []
        for (key, cell), text in cells.items():
            rows[key][cell] = text
        for parent in parents:
            rows[moved] |= {"parent": rows[parent]["name"], "parent_key": parent}
        home = self.pick(keys)
        added = {"name": fresh, "parent": rows[home]["name"], "parent_key": home}
        self.steps.append(f"# the sheet has {cells}, {moved} under {parents}, and {added}")
        model.sheet = [*rows.values(), added]
        self.call("import_tree", write_sheet(file, model.sheet), "t")
        self.done()
        (new,) = self.nodes.keys() - nodes.keys()
        assert all(self.nodes[key] == nodes[key] for key in nodes.keys() - rows.keys())
        model.cells |= cells | {(new, "name"): fresh}
        model.made[new] = "row"
        model.pin(new, home)
        for parent in parents:
            model.pin(moved, parent)

    def edit_part(self):
        tops = sorted({self.nodes[key]["parent"] for key in self.filed} - {""})
        self.edit_export(self.pick(tops))

    def same_sheet(self):
        if self.model.sheet:
            self.tried("import_tree", write_sheet(self.folder / "again.csv", self.model.sheet), "t")
            self.unchanged()

    def clusters(self):
        # A taxonomy has no distances until something needs its vectors.
        run = self.tried if self.kind in TAXONOMIES else self.call
        run("clusters", percentile=self.random.randrange(100))
        self.done()

    def undo(self):
        if not self.past:
            self.refused("undo")
            return
        assert self.call("undo")["number"] == self.number
        self.number -= 1
        self.nodes, self.model = self.past.pop()
        self.unchanged()
        if self.model.may_fold:
            self.undo()

    def undo_and_redo(self):
        steps = min(len(self.past), self.random.randint(1, 3))
        for _ in range(steps):
            self.call("undo")
        assert not steps or whole(self.db, "t") == self.past[-steps][0]
        for _ in range(steps):
            self.call("redo")
        self.unchanged()

    def back_up_and_restore(self):
        file, history = self.folder / f"{next(self.numbers)}.backup", self.call("history")
        self.call("backup", "t", file)
        self.call("drop", "t", backup=False)
        self.call("restore", file)
        self.unchanged()
        assert self.call("history") == history

    def plan(self):
        """Every command once. Edits tend to come early, so that the others have them to keep."""
        edits = ["move", "rename", "merge", "remove", "reject", "category", "keep_apart"]
        edits += ["add_waiting", "edit_export", "edit"]
        others = ["add", "accept", "update", "rebuild", "edit_part", "same_sheet", "clusters"]
        others += ["undo_and_redo", "unpin"]
        others += ["undo", "mistake", "next_file" if self.kind in TAXONOMIES else "load_again"]
        when = [(self.random.uniform(0, 0.7), name) for name in edits]
        when += [(self.random.uniform(0.3, 1), name) for name in others]
        when += [(self.random.random(), name) for name in self.random.sample(edits[:5], 2)]
        last = self.random.choice(["update", "rebuild"])
        return [*(name for _, name in sorted(when)), "back_up_and_restore", last]


@pytest.fixture(scope="module")
def guide(home, tmp_path_factory):
    return train_small_model(tmp_path_factory.mktemp("model"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARBORVEC_SEEDS", "1"))))
@pytest.mark.parametrize(
    "tree",
    [
        *("plain-ids", "imported", "skos-ids"),
        *(
            pytest.param(tree, marks=pytest.mark.slow)
            for tree in (
                "plain",
                "guided",
                "guided-ids",
                "imported-ids",
                "categories",
                "categories-ids",
            )
        ),
    ],
)
def test_random_commands_keep_every_decision_and_are_all_undone(db, tmp_path, request, tree, seed):
    kind, _, ids = tree.partition("-")
    options = {"categories": True} if kind == "categories" else {"search": "exact"}
    if kind == "guided":
        options = {"guide": request.getfixturevalue("guide")}
    if kind == "plain":
        options["parents"] = 2
    person = Person(db, tmp_path, kind, bool(ids), seed, options)
    try:
        person.start()
        for step in person.plan():
            getattr(person, step)()
            person.check()
        while person.past:
            person.undo()
        person.refused("undo")
    except BaseException as error:
        error.add_note("\n".join(["The steps:", *person.steps]))
        raise
