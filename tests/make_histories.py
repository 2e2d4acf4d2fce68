"""Freeze trees with long histories: `python tests/make_histories.py`, once for each new format.

A file has one tree's stored graph, its source files, what was decided, and each entry's state.
"""

import base64
import gzip
import json
import os
import tempfile
import zlib
from contextlib import chdir, suppress
from pathlib import Path

import msgpack
from neo4j.time import DateTime
from public import cli, edit_sheet, family_rows, graph, write_sheet
from support import cypher, snapshot

import arborvec

# Stands for the folder of the source files.
FOLDER = "<folder>"
OFFICE = {
    "Office": "Paper, Writing",
    "Paper": "Cards, Notebooks, Notepads, Envelopes, Other",
    "Writing": "Pens, Pencils, Chalk, Crayons",
    "Sports": "Balls, Nets, Other, Skis",
}
FOOD = "apple, pear, lemon, lime, orange, salmon, cod, tuna, crab, lobster, shrimp, chicken, duck, "
FOOD += "turkey, brie, cheddar, parmesan, lunch, dinner, brunch, Apples, salmon, trout"
# The names that a story moves (and where to), renames, merges (and into what), removes, puts in a
# category, edits in a sheet, takes from its parent, and keeps apart from a newcomer.
ROLES = {
    "vectors": "m0x0 hub1 m0x1 m1x0 m1x1 m1x2 m2x0 m2x1 m0x2 hub2",
    "office": "Cards Writing Pens Notepads Notebooks Chalk Pencils Envelopes Balls Nets",
    "food": "pear lunch brie lobster crab brunch lime cheddar orange lemon",
}


class Story:
    def __init__(self, db, name, roles, write_source, newcomers):
        self.db, self.name, self.write_source, self.states = db, name, write_source, {}
        self.roles, self.newcomers = ROLES[roles].split(), newcomers
        self.decided = {"pins": {}, "names": {}, "gone": [], "aliases": {}, "rejected": {}}

    def do(self, *lines):
        for line in lines:
            cli(f"{line} --tree {self.name}")
            self.note()

    def note(self):
        self.nodes = graph(self.db, self.name)
        self.states[arborvec.history(self.name, db=self.db)[0]["number"]] = self.nodes

    def key(self, name):
        return next(key for key, node in self.nodes.items() if node["name"] == name)

    def parent(self, name):
        return self.nodes[self.key(name)]["parent"]

    def add(self, place, flag=""):
        write_sheet(Path("new.csv"), [self.newcomers[place]])
        self.do(f"add new.csv {flag}")
        return self.newcomers[place]["name"]

    def rename(self, key, name):
        self.decided["names"][key] = name
        self.do(f"rename '{key}' '{name}'")

    def merge(self, key, into):
        self.decided["gone"].append(key)
        self.decided["aliases"][into] = self.nodes[key]["name"]
        self.do(f"merge '{key}' --into '{into}'")

    def remove(self, key):
        self.decided["gone"].append(key)
        self.do(f"remove '{key}'")

    def reject(self, key, parent):
        self.decided["rejected"][key] = parent
        self.do(f"reject '{key}' --under '{parent}'")

    def start_twice(self, load):
        """The second load keeps the pin, and no other decision."""
        self.do(load)
        moved, target, renamed, merged, into, removed = self.roles[:6]
        self.do(f"move {moved} --under {into}", f"rename {renamed} early", f"remove {removed}")
        self.do(f"merge {merged} --into {target}", f"{load} --replace")

    def tell(self):
        moved, target, renamed, merged, into, removed, member, edited, rejecting, twin = self.roles
        key, pins = self.key, self.decided["pins"]
        self.do(f"move {moved} --under {target}")
        self.rename(key(renamed), "My name")
        self.merge(key(merged), key(into))
        self.remove(key(removed))
        self.do(f"category Shelf --under {target} --member {member} --definition 'Made by hand'")
        pins |= {key(moved): key(target), key("Shelf"): key(target), key(member): key("Shelf")}
        first = self.add(0)
        self.do("export --out edited.csv")
        cells = {edited: {"name": "From a sheet", "parent": "Shelf"}}
        edit_sheet(Path("edited.csv"), cells, [{"name": "Row", "parent": "Shelf"}])
        self.decided["names"][key(edited)] = "From a sheet"
        self.do("import tree edited.csv")
        pins |= {key("From a sheet"): key("Shelf"), key("Row"): key("Shelf")}
        for version, flag in ((1, ""), (2, "--rebuild")):
            self.write_source(version)
            self.do(f"update {flag}")
        self.reject(key(rejecting), self.parent(rejecting))
        accepted = self.add(1, "--confidence 1")
        self.do("accept --confidence 0")
        pins[key(accepted)] = self.parent(accepted)
        near = self.add(2)
        arborvec.keep_apart(twin, near, self.name, db=self.db)
        self.note()
        waits = self.add(3, "--confidence 1")
        self.reject(key(waits), self.nodes[key(waits)]["guesses"][0][1])
        self.decided["present"] = [key(name) for name in (first, near, twin, waits)]
        self.do("clusters")

    def frozen(self):
        self.do("export --out sheet.csv")
        nodes = snapshot(self.db)
        places = {node["id"]: place for place, node in enumerate(nodes)}
        kept = [path for path in Path().iterdir() if path.stem in ("source", "known", "sheet")]
        return {
            "nodes": [{"labels": n["labels"], "properties": n["properties"]} for n in nodes],
            "edges": [
                [places[node["id"]], places[end], kind, values]
                for node in nodes
                for kind, values, end in node["out"]
            ],
            "files": {path.name: path.read_text("utf-8-sig") for path in sorted(kept)},
            "states": self.states,
            "decided": self.decided,
            "history": arborvec.history(self.name, db=self.db),
            "waiting": arborvec.waiting(self.name, db=self.db),
        }


def version_of(rows, version):
    """Each version gains one of the last two rows, and the first also loses the one before."""
    return rows[:-2] if version == 0 else rows[:-3] + rows[-2:][:version]


def plain(db):
    rows = family_rows(3, 8)[0]
    late = [row for row in rows if row["name"][-1] in "567"]
    rows = [row for row in rows if row not in late] + late[4:7]

    def write_source(version):
        write_sheet(Path("source.csv"), version_of(rows, version))

    story = Story(db, "plain", "vectors", write_source, late)
    write_source(0)
    Path("known.csv").write_text("child,parent\nhub0,top\nm0x3,hub2\nm2x3,hub0\n")
    story.start_twice("load source.csv --known known.csv --parents 2 --search exact")
    story.tell()
    story.decided["known"] = {"hub0": "top", "m0x3": "hub2", "m2x3": "hub0"}
    return story


def taxonomy(db, name):
    rows = [("Office", ""), ("Sports", "")]
    rows += [(child, parent) for parent, line in OFFICE.items() for child in line.split(", ")]
    rows += [("Ink", "Writing"), ("Skates", "Sports")]
    parents, ids = dict(rows), {row[0]: place for place, row in enumerate(rows, 1)}
    source = Path("source").with_suffix({"paths": ".txt", "skos": ".ttl"}.get(name, ".csv"))

    def path(child, parent):
        return f"{path(parent, parents[parent])} > {child}" if parent else child

    def line(row):
        (child, parent), place = row, rows.index(row) + 1
        if name == "paths":
            return path(child, parent)
        if name != "skos":
            return f"{place},{child},{ids.get(parent, '')},{'Sheets' * (child == 'Paper')}"
        further = {"Cards": "Sports", "Notepads": "Writing", "Balls": "Office", "Nets": "Paper"}
        broader = [f"; skos:broader :c{ids[up]}" for up in (parent, further.get(child)) if up]
        labels = f'skos:prefLabel "{child}"@en, "{child} de"@de; skos:notation "N{place}"'
        return f":c{place} a skos:Concept; {labels}{''.join(broader)} ."

    def write_source(version):
        head = {
            "paths": [],
            "skos": [
                "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .",
                "@prefix : <http://example.org/> .",
            ],
        }.get(name, ["id,name,parent_id,definition"])
        source.write_text("\n".join([*head, *map(line, version_of(rows, version)), ""]))

    newcomers = [{"name": each} for each in ("Markers", "Postcards", "Goal nets", "Helmets")]
    story = Story(db, name, "office", write_source, newcomers)
    write_source(0)
    story.do(f"import tree {source}")
    story.tell()
    if name == "replaced":
        source.write_text("id,name\n" + "".join(f"{at},{each}\n" for each, at in ids.items()))
        story.do("load source.csv --replace")
        story.decided = {"pins": {story.key("Cards"): story.key("Writing")}}
    return story


def categories(db, name):
    names = [*FOOD.split(", "), "plum", "mussels"]
    rows = [{"sku": f"S{place}", "name": each} for place, each in enumerate(names)]
    if name == "tags":
        rows = [{"name": each} for each in dict.fromkeys(names)]

    def write_source(version):
        write_sheet(Path("source.csv"), version_of(rows, version))

    newcomers = [{"name": each} for each in ("gouda", "goose", "lemons", "haddock")]
    story = Story(db, name, "food", write_source, newcomers)
    write_source(0)
    if name == "tags":
        story.do("load source.csv --categories")
    else:
        story.start_twice("load source.csv --categories")
    story.tell()
    story.rename(story.parent("parmesan"), "My cheeses")
    story.remove(story.parent("duck"))
    story.merge(story.parent("shrimp"), story.parent("cod"))
    story.decided["pins"].pop(story.key("goose"))
    return story


STORIES = {
    "plain": lambda db, _: plain(db),
    **dict.fromkeys(("paths", "ids", "skos", "replaced"), taxonomy),
    **dict.fromkeys(("tags", "skus"), categories),
}


def without_folder(value):
    if isinstance(value, dict):
        return {name: without_folder(each) for name, each in value.items()}
    if isinstance(value, list):
        return [without_folder(each) for each in value]
    return value.replace(str(Path.cwd()), FOLDER) if isinstance(value, str) else value


def as_json(value):
    if isinstance(value, DateTime):
        return {"datetime": value.iso_format()}
    # The history packs the recipe of a tree that a load replaced.
    with suppress(zlib.error):
        if str(Path.cwd()).encode() in (packed := zlib.decompress(value)):
            value = zlib.compress(msgpack.packb(without_folder(msgpack.unpackb(packed))), 1)
    return {"bytes": base64.b64encode(value).decode()}


def freeze(db, scratch, target):
    for name, story in STORIES.items():
        cypher(db, "MATCH (n) DETACH DELETE n")
        (scratch / name).mkdir()
        with chdir(scratch / name):
            text = json.dumps(story(db, name).frozen(), default=as_json)
            text = text.replace(str(Path.cwd()), FOLDER)
        (target / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARBORVEC_HOME"] = scratch
        try:
            with arborvec.connect() as connection:
                arborvec.load({"a": [1.0]}, "probe", db=connection)
                version = arborvec.trees(db=connection)[0]["format"]
                folder = Path(__file__).resolve().parent / f"fixtures/format{version}/histories"
                folder.mkdir(parents=True)
                freeze(connection, Path(scratch), folder)
        finally:
            arborvec.LocalServer().stop()
