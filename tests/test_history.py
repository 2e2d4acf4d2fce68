from dataclasses import replace

import numpy as np
import pytest
from support import PET_PARENTS, blob, check_whole, content, cypher, parents_in, parents_of, pets

import arborvec
from arborvec.cypher.database import Database
from arborvec.loader.store import access, history, journal


class Taxonomist:
    """Makes random edits, and notes the decisions that the tree must then show."""

    def __init__(self, db, seed):
        self.db, self.random, self.source = db, np.random.default_rng(seed), blob(25, seed)
        self.pins, self.names, self.rejected, self.removed, self.merged = {}, {}, set(), set(), {}
        self.tree = arborvec.load(self.source, "t", search="exact", parents=2, db=db)
        self.fresh = iter(range(100, 1000))

    def pick(self, count=2):
        return self.random.choice(self.tree.keys, count, replace=False).tolist()

    def move(self):
        key, parent = self.pick()
        if self.tree.lca([key], [parent]) != [key]:
            arborvec.move(key, parent, db=self.db)
            self.pins[key] = parent
            self.rejected.discard((key, parent))

    def rename(self):
        (key,) = self.pick(1)
        self.names[key] = f"name {next(self.fresh)}"
        arborvec.rename(key, self.names[key], db=self.db)

    def reject(self):
        key, other = self.pick()
        parent = parents_of(self.tree)[key] or other
        arborvec.reject(key, parent, db=self.db)
        self.rejected.add((key, parent))
        if self.pins.get(key) == parent:
            del self.pins[key]

    def category(self):
        (parent,) = self.pick(1)
        self.pins[arborvec.category(f"c{next(self.fresh)}", parent, db=self.db)["key"]] = parent

    def remove(self):
        (key,) = self.pick(1)
        arborvec.remove(key, db=self.db)
        self.removed.add(key)
        self.forget({key})

    def merge(self):
        key, into = self.pick()
        arborvec.merge(key, into, db=self.db)
        self.forget({key})
        self.pins.pop(into, None)
        self.rejected = {pair for pair in self.rejected if into not in pair}
        self.merged[key] = into

    def forget(self, keys):
        self.pins = {c: p for c, p in self.pins.items() if not keys & {c, p}}
        self.rejected = {pair for pair in self.rejected if not keys & set(pair)}
        self.names = {key: name for key, name in self.names.items() if key not in keys}
        self.merged = {key: into for key, into in self.merged.items() if into not in keys}

    def add(self):
        confidence = [None, 0.75][self.random.integers(2)]
        arborvec.add(blob(3, next(self.fresh)), confidence=confidence, db=self.db)

    def accept(self):
        arborvec.accept(0, db=self.db)

    def update(self, rebuild=False):
        source, new = self.source.take(np.arange(1, len(self.source))), blob(2, next(self.fresh))
        source.vectors[self.random.integers(len(source))] += 1
        source.counts[self.random.integers(len(source))] += 3
        self.forget({self.source.keys[0]})
        self.merged.pop(self.source.keys[0], None)
        self.source = replace(
            source,
            names=source.names + new.names,
            vectors=np.vstack([source.vectors, new.vectors]),
            counts=np.append(source.counts, new.counts),
        )
        arborvec.update(self.source, rebuild=rebuild, db=self.db)

    def rebuild(self):
        self.update(rebuild=True)

    def clusters(self):
        arborvec.clusters(percentile=self.random.integers(100), db=self.db)

    def check(self):
        self.tree = tree = check_whole(self.db, "t")
        parents = parents_of(tree)
        assert self.pins.items() <= parents.items()
        assert all(tree.pinned[tree.row(key)] for key in self.pins)
        assert self.names.items() <= dict(zip(tree.keys, tree.names, strict=True)).items()
        assert not self.rejected & parents.items()
        assert not (self.removed | self.merged.keys()) & parents.keys()
        assert all(key in tree.merged_keys[tree.row(into)] for key, into in self.merged.items())


EDITS = [
    "move",
    "rename",
    "reject",
    "category",
    "remove",
    "merge",
    "add",
    "accept",
    "update",
    "rebuild",
    "clusters",
]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "rows_a_transaction"), [(0, 20_000), (2, 0)])
def test_random_edits_keep_every_decision_and_are_all_undone(
    db, monkeypatch, seed, rows_a_transaction
):
    monkeypatch.setattr(journal, "ROWS_A_TRANSACTION", rows_a_transaction)
    person = Taxonomist(db, seed)
    states = {1: content(db, "t")}
    for edit in [*person.random.permutation(EDITS + EDITS[:6]), "rebuild"]:
        getattr(person, edit)()
        person.check()
        number = arborvec.history(limit=1, db=db)[0]["number"]
        assert number - max(states) in (0, 1)
        assert states.setdefault(number, content(db, "t")) == content(db, "t"), edit
    for number in range(max(states), 1, -1):
        entry = arborvec.undo(db=db)
        assert entry["number"] == number and content(db, "t") == states[number - 1], entry
    with pytest.raises(arborvec.StateError, match="no change to undo"):
        arborvec.undo(db=db)


def test_a_replacing_load_keeps_the_pins_and_is_undone(loaded):
    arborvec.move("rock", "", db=loaded)
    arborvec.rename("cat", "house cat", db=loaded)
    arborvec.remove("gizmo", db=loaded)
    arborvec.merge("hound", "dog", db=loaded)
    arborvec.add({"pup": [1, 0.5]}, confidence=1, db=loaded)
    arborvec.reject("dog", "cat", db=loaded)
    before = content(loaded, "pets")
    with pytest.raises(arborvec.StateError, match=r"1 name .*merges into 1.*1 removal; 1 rejected"):
        arborvec.load(pets(), "pets", p=1, db=loaded)
    arborvec.load(pets(), "pets", p=1, replace=True, db=loaded)
    assert parents_in(loaded, "pets") == PET_PARENTS | {"rock": ""}
    arborvec.load(blob(7), "pets", replace=True, db=loaded)
    latest = arborvec.history(db=loaded)[0]
    assert (latest["action"], latest["added"], latest["removed"]) == ("load", 7, 10)
    arborvec.undo(db=loaded)
    arborvec.undo(db=loaded)
    assert content(loaded, "pets") == before
    assert arborvec.undo(db=loaded)["action"] == "reject"
    arborvec.drop("pets", db=loaded)
    assert cypher(loaded, "MATCH (n) WHERE n.tree IS NOT NULL RETURN n") == []


def test_history_is_trimmed_and_can_be_cleared(loaded, monkeypatch):
    monkeypatch.setattr(history, "ENTRIES_KEPT", 3)
    data = pets()
    for _ in range(4):
        data.vectors[3] += 0.1
        arborvec.update(data, db=loaded)
    assert [entry["number"] for entry in arborvec.history(limit=9, db=loaded)] == [5, 4, 3]
    before = content(loaded, "pets")
    assert len(arborvec.history(clear=True, db=loaded)) == 3 and arborvec.history(db=loaded) == []
    assert content(loaded, "pets") == before
    assert cypher(loaded, "RETURN COUNT { (:VectorBlock) } AS n") == [{"n": 2}]
    with pytest.raises(arborvec.StateError, match="no change to undo"):
        arborvec.undo(db=loaded)


def test_only_the_latest_loads_are_kept(db, monkeypatch):
    monkeypatch.setattr(history, "LOADS_KEPT", 1)
    for seed in range(3):
        arborvec.load(blob(4, seed), "t", db=db)
    assert [entry["number"] for entry in arborvec.history(db=db)] == [3]
    assert cypher(db, "RETURN COUNT { (:VectorBlock) } AS n") == [{"n": 2}]


@pytest.mark.slow
@pytest.mark.parametrize("undoing", [False, True])
def test_a_large_change_cut_off_between_its_writes(loaded, monkeypatch, undoing):
    monkeypatch.setattr(journal, "ROWS_A_TRANSACTION", 0)
    source = pets().take(np.arange(1, 10))
    source.names[-1], source.vectors[2] = "stone", [0, 1]
    steps = [lambda: arborvec.update(source, db=loaded), lambda: arborvec.undo(db=loaded)]
    if undoing:
        steps[0]()
        steps.reverse()
    states = [content(loaded, "pets"), steps[0]() and content(loaded, "pets")]
    steps[1]()
    write, seen = Database.write, []
    for allowed in range(3, 100, 2):
        budget = iter(range(allowed))

        def dying_write(self, path, /, budget=budget, **parameters):
            if path != "lock/release" and next(budget, None) is None:
                raise arborvec.DatabaseError("cut off")
            return write(self, path, **parameters)

        with monkeypatch.context() as patch:
            patch.setattr(Database, "write", dying_write)
            try:
                steps[0]()
                break
            except arborvec.DatabaseError:
                pass
        arborvec.trees(db=loaded)
        check_whole(loaded, "pets")
        seen.append(states.index(content(loaded, "pets")))
        if seen[-1]:
            steps[1]()
    assert seen == sorted(seen) and set(seen) == {0, 1}


def test_a_large_change_that_a_constraint_forbids_is_taken_back(loaded, monkeypatch):
    monkeypatch.setattr(journal, "ROWS_A_TRANSACTION", 0)
    before = content(loaded, "pets")
    cypher(loaded, "CREATE CONSTRAINT theirs FOR (e:Entity) REQUIRE e.name IS UNIQUE")
    try:
        with pytest.raises(arborvec.DatabaseError, match="constraint"):
            arborvec.rename("cat", "dog", db=loaded)
        assert content(loaded, "pets") == before
    finally:
        cypher(loaded, "DROP CONSTRAINT theirs")


def test_a_read_during_clusters_is_an_error_and_no_mixture(loaded):
    with pytest.raises(arborvec.StateError, match="meanwhile"), access.reading(loaded, "pets"):
        arborvec.clusters(db=loaded)
