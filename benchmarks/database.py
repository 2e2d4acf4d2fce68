"""First writes beside plain batched MERGE, and `show`, `load`, `add` and `--help` as commands."""

import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from statistics import median

from common import command, data, processor, save, scratch_home, show, synthetic, timed

import arborvec
from arborvec.cypher.failures import Deadlock
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.store.batches import in_batches
from arborvec.loader.store.tree_writer import write_entities
from arborvec.loader.store.wordnet import write_wordnet
from arborvec.loader.text.lexicon import Lexicon
from arborvec.loader.text.wordnet import read_wordnet

# MERGE is timed with each, and its best counts.
THREADS = deque([2, 1])


def merge(db: arborvec.Database, text: str, rows: list) -> None:
    """A batch that deadlocks is run again."""

    def write(span: slice) -> list:
        while True:
            with suppress(Deadlock):
                return db.run_text(f"UNWIND $rows AS row {text}", {"rows": rows[span]}, write=True)

    in_batches("Merging", len(rows), write, threads=THREADS[0])


def merge_tree(db: arborvec.Database, tree: Hierarchy) -> None:
    keys = [*tree.keys, ""]
    columns = (tree.power, tree.depth, tree.distance, tree.score, tree.parents)
    rows = [
        {
            "key": key,
            "rank": rank,
            "power": power,
            "depth": depth,
            "distance": distance,
            "score": score,
            "parent": keys[parent],
        }
        for rank, (key, power, depth, distance, score, parent) in enumerate(
            zip(tree.keys, *(column.tolist() for column in columns), strict=True), 1
        )
    ]
    merge(
        db,
        "MERGE (e:Entity {tree: 't', key: row.key}) SET e.arborvec = true, e.name = row.key, "
        "e.power = row.power, e.rank = row.rank, e.depth = row.depth",
        [{"key": ""}, *rows],
    )
    merge(
        db,
        "MATCH (c:Entity {tree: 't', key: row.key}) MATCH (p:Entity {tree: 't', key: row.parent}) "
        "MERGE (c)-[r:PARENT]->(p) SET r.distance = row.distance, r.score = row.score",
        rows,
    )


def merge_wordnet(db: arborvec.Database, lexicon: Lexicon) -> None:
    # MERGE needs this index and arborvec does not, so it exists only meanwhile.
    db.run_text("CREATE INDEX merging FOR (s:Synset) ON (s.name)", {}, write=True)
    db.run_text("CALL db.awaitIndexes()", {}, write=True)
    merge(
        db,
        "MERGE (s:Synset {name: row[0]}) "
        "SET s.arborvec = true, s.pos = row[1], s.gloss = row[2], s.depth = row[3]",
        list(map(list, lexicon.synsets)),
    )
    merge(
        db,
        "MATCH (a:Synset {name: row[0]}) MATCH (b:Synset {name: row[1]}) "
        "MERGE (a)-[r:HYPERNYM]->(b) SET r.instance = row[2]",
        list(map(list, lexicon.hypernyms)),
    )
    merge(
        db,
        "MERGE (w:Word {lang: 'eng', name: row[0]}) SET w.arborvec = true, w.folded = row[1]",
        [[word, None if word == word.lower() else word.lower()] for word in lexicon.words],
    )
    merge(
        db,
        "MATCH (w:Word {lang: 'eng', name: row[0]}) MATCH (s:Synset {name: row[2]}) "
        "MERGE (w)-[r:SENSE]->(s) SET r.rank = row[1], r.share = row[3]",
        [
            [word, rank, *sense]
            for word, senses in lexicon.words.items()
            for rank, sense in enumerate(senses, 1)
        ],
    )
    db.run_text("DROP INDEX merging", {}, write=True)


def race(db: arborvec.Database, what: str, plain: Callable, own: Callable) -> dict:
    """The best of four laps each, in turn, into an empty database. arborvec has two threads."""
    times: dict[Callable, list[float]] = {plain: [], own: []}
    for write in [plain, own] * 4:
        db.run_text(
            "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 20000 ROWS", {}, write=True
        )
        times[write].append(timed(write)[1])
        THREADS.rotate(write is plain)
    return {
        "write": what,
        "merge": min(times[plain]),
        "arborvec": min(times[own]),
        "times_as_fast": min(times[plain]) / min(times[own]),
    }


if __name__ == "__main__":
    print(processor())
    entities, wordnet = synthetic(100_000, 300), read_wordnet()
    built = arborvec.build(entities, search="cells", effort=0.2)
    with scratch_home() as home, arborvec.connect() as neo:
        arborvec.load(synthetic(10, 2), "schema")
        writes = [
            race(
                neo,
                "100,000 entities",
                lambda: merge_tree(neo, built),
                lambda: write_entities(neo, "t", built),
            ),
            race(
                neo,
                "WordNet",
                lambda: merge_wordnet(neo, wordnet),
                lambda: write_wordnet(neo, wordnet, partial=False),
            ),
        ]
        show("Seconds", writes)
        arborvec.load(data("words/en-10k.npz"), "en")
        driver = [sys.executable, "-c", "import neo4j"]
        laps = [
            (command("show", "banana")["seconds"], timed(subprocess.run, driver)[1])
            for _ in range(11)
        ]
        showing, importing = map(median, zip(*laps, strict=True))
        show("Seconds", {"show": showing, "the driver": importing, "ratio": showing / importing})
        runs = {}
        runs["load 100,000"] = command("load", save(entities, home / "all.npz"), "--tree", "big")
        for lap in (1, 2, 3):
            runs[f"add 100, lap {lap}"] = command(
                "add", save(synthetic(100, 300, seed=lap), home / "new.npz"), "--tree", "big"
            )
        show("Whole commands", [{"command": name, **run} for name, run in runs.items()])
        print(f"\n--help: {median(command('--help')['seconds'] for _ in range(9)):.2f} s")
