"""Killing a write at a random moment. The tests do it a few times, and a benchmark many."""

import multiprocessing
import time
from collections import Counter
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
import psutil
from support import blob, cypher, families

import arborvec
from arborvec.loader.store import journal
from arborvec.loader.store.wordnet import write_wordnet
from arborvec.loader.text.lexicon import Hypernym, Lexicon, Sense, Synset

SIZE = 3000
_SPAWN = multiprocessing.get_context("forkserver")
_SPAWN.set_forkserver_preload(
    [f"arborvec.api.{name}" for name in ("hypernyms", "storage", "newcomers", "edits", "changes")]
)

_TREE = """MATCH (e:Entity {tree: 't'}) OPTIONAL MATCH (e)-[:PARENT]->(p)
RETURN e.key AS key, e.name AS name, e.depth AS depth, e.cluster AS cluster, p.key AS parent,
  p.tree AS tree ORDER BY key"""
_PREDICTIONS = """MATCH (e:Entity {tree: 't'})
OPTIONAL MATCH (e)-[r:PREDICTED_HYPERNYM {model: 'm'}]->(h)
RETURN e.key AS key, r.rank AS rank, h.key AS high, 'm' IN e.trained_in AS trained
ORDER BY key, rank"""
_LINKS = "MATCH (a:Page)-[:LINKS_TO]->(b) RETURN a.id AS a, b.id AS b ORDER BY a, b"
_WORDS = """MATCH (w:Word)-[:SENSE]->(s) OPTIONAL MATCH (s)-[:HYPERNYM]->(h)
RETURN w.name AS word, h.name AS high ORDER BY word"""
_TO_FORMAT_1 = """MATCH (t:Tree), (c:Change) DELETE c SET t.format = 1, t.added = 100
REMOVE t.recipe, t.decided, t.categories, t.unembedded, t.aliased, t.waiting, t.lowest_power,
  t.last_change, t.last_rank, t.last_slot, t.write_id"""


def _lexicon():
    names = [f"w{n}" for n in range(4 * SIZE)]
    return Lexicon(
        "eng",
        [Synset(name, "n", "", 0) for name in names],
        [Hypernym(name, names[n // 3], False) for n, name in enumerate(names) if n],
        {name: [Sense(name, 1.0)] for name in names},
    )


def _next_month():
    data = blob(SIZE)
    data.names[::10] = [f"new {name}" for name in data.names[::10]]
    data.vectors[5::10] += 1
    return data


def _in_batches(wanted):
    """Treat a change as one that is too large for one transaction."""
    return patch.object(journal, "ROWS_A_TRANSACTION", 0 if wanted else journal.ROWS_A_TRANSACTION)


@dataclass(frozen=True)
class Scenario:
    name: str
    folder: object

    @property
    def record(self):
        return {"import links": "LinkGraph", "import wordnet": "WordNet"}.get(self.name, "Tree")

    def prepare(self, db):
        cypher(db, "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
        if self.name in ("replace", "add", *CHANGES):
            arborvec.load(blob(SIZE), "t", search="exact", db=db)
            if self.name == "undo a load":
                arborvec.load(blob(SIZE, seed=1), "t", search="exact", db=db)
            elif self.name == "undo a rebuild":
                arborvec.update(_next_month(), rebuild=True, db=db)
            elif self.name == "migrate":
                cypher(db, _TO_FORMAT_1)
        elif self.name == "predict":
            data, pairs = families(groups=20, size=30)
            arborvec.load(data, "t", search="exact", db=db)
            if not (self.folder / "m.safetensors").exists():
                arborvec.train(
                    self.folder / "m.safetensors", pairs=pairs, networks=1, epochs=1, db=db
                )
            arborvec.predict(self.folder / "m.safetensors", top=3, db=db)
        elif self.name == "import links":
            (self.folder / "links.txt").write_text(
                "".join(f"{n} {n // 3}\n" for n in range(1, 4 * SIZE))
            )

    def act(self, db):
        if self.name in ("first load", "replace"):
            arborvec.load(blob(SIZE, seed=1), "t", search="exact", db=db)
        elif self.name == "add":
            arborvec.add(blob(SIZE // 2, seed=1), db=db)
        elif self.name in ("update", "rebuild"):
            with _in_batches(self.name == "rebuild"):
                arborvec.update(_next_month(), rebuild=self.name == "rebuild", db=db)
        elif self.name.startswith("undo"):
            # Run again after a kill, it must not take back one more.
            if len(arborvec.history(db=db)) == 2:
                with _in_batches(True):
                    arborvec.undo(db=db)
        elif self.name == "migrate":
            arborvec.rename("e0-0", "first", db=db)
        elif self.name == "clusters":
            with _in_batches(True):
                arborvec.clusters(db=db)
        elif self.name == "predict":
            arborvec.predict(self.folder / "m.safetensors", top=10, db=db)
        elif self.name == "import links":
            arborvec.import_links(self.folder / "links.txt", "g", db=db)
        else:
            write_wordnet(db, _lexicon(), partial=False)

    def state(self, db):
        """What arborvec's commands see, or "unfinished" where they refuse."""
        states = arborvec.query(
            f"MATCH (r:{self.record}) WHERE NOT r.name ENDS WITH '#staged' RETURN r.state AS s",
            db=db,
        )
        if states == [{"s": "unfinished"}]:
            return "unfinished"
        text = {"predict": _PREDICTIONS, "import links": _LINKS, "import wordnet": _WORDS}
        return arborvec.query(text.get(self.name, _TREE), db=db)


NAMES = ("first load", "replace", "add", "predict", "import links", "import wordnet")
CHANGES = ("update", "rebuild", "undo a rebuild", "undo a load", "clusters", "migrate")
# A replacement that runs twice rightly leaves a second entry in the history.
_COUNTS = """RETURN COUNT { ()-->() } AS relationships, COUNT {
  (n) WHERE NOT (n:Change OR n:ChangePart OR n:VectorBlock AND n.tree =~ 't#staged[0-9]+')
} AS nodes"""


def _child(scenario, login, started):
    with arborvec.connect(*login) as db:
        started.set()
        try:
            scenario.act(db)
        except arborvec.DatabaseError:
            return


def _launch(scenario):
    server, started = arborvec.LocalServer(), _SPAWN.Event()
    child = _SPAWN.Process(
        target=_child, args=(scenario, (server.start().uri, "neo4j", server.password), started)
    )
    child.start()
    assert started.wait(120)
    return child


def kill_at_random(scenario, victims, seed):
    """Kill each of `victims` ("loader" or "server") during the scenario. Counts the outcomes."""
    random, outcomes = np.random.default_rng(seed), Counter()
    with arborvec.connect() as db:
        # The second lap is the one that is timed, on a warm server.
        for _ in range(2):
            scenario.prepare(db)
            old, child, begun = scenario.state(db), _launch(scenario), time.perf_counter()
            child.join()
            seconds = time.perf_counter() - begun
        new, counts = scenario.state(db), cypher(db, _COUNTS)
    assert old != new
    for victim in victims:
        with arborvec.connect() as db:
            scenario.prepare(db)
        child = _launch(scenario)
        time.sleep(random.uniform(0.1, 1) * seconds)
        if victim == "server":
            psutil.Process(arborvec.LocalServer().status().pid).kill()
            # A killed process lingers for a moment, and would be taken for a running server.
            while arborvec.LocalServer().status():
                time.sleep(0.05)
            child.join(120)
            assert child.exitcode == 0
        else:
            child.kill()
            child.join()
        with arborvec.connect() as db:
            # A commit that was on its way may land between two looks.
            time.sleep(0.5)
            seen = scenario.state(db)
            assert seen in (old, new) or (seen == "unfinished" and old == []), scenario
            outcomes["old" if seen == old else "new" if seen == new else seen] += 1
            scenario.act(db)
            assert scenario.state(db) == new and cypher(db, _COUNTS) == counts, scenario
    return outcomes
