"""Small data that the tests share, and ways to look at what is stored."""

import json
import os
import signal
import subprocess
import sys

import numpy as np

import arborvec
from arborvec.loader.core.terms import Terms
from arborvec.loader.store import records, vectors
from arborvec.loader.store.records import TreeRecord
from arborvec.loader.text.lexicon import Hypernym, Lexicon, Sense, Synset

AWKWARD = [
    "O'Brien",
    "a`b",
    "$x",
    "</script>",
    "=1+1",
    "a,b",
    'say "hi"',
    "C# & 100%",
    "007",
    "東京",
    "a\\b",
]

# name: (angle in degrees, count). With p = 1 each hangs from the nearest earlier angle.
_PETS = {
    "animal": (0, 100),
    "dog": (20, 90),
    "cat": (-20, 80),
    "poodle": (26, 70),
    "hound": (18, 60),
    "kitten": (-26, 50),
    "feline": (-19, 40),
    "gizmo": (-30, 30),
    "toy_poodle": (28, 20),
    "rock": (150, 10),
}
PET_PARENTS = {
    "animal": "",
    "dog": "",
    "cat": "animal",
    "poodle": "dog",
    "hound": "dog",
    "kitten": "cat",
    "feline": "cat",
    "gizmo": "kitten",
    "toy_poodle": "poodle",
    "rock": "toy_poodle",
}


def at_angles(entities):
    angles = np.radians([angle for angle, _ in entities.values()])
    vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    return Terms(list(entities), vectors, counts=np.array([float(c) for _, c in entities.values()]))


def pets():
    return at_angles(_PETS)


def lexicon_of(parents, words):
    def depth(synset):
        return 1 + depth(parents[synset]) if parents[synset] else 0

    return Lexicon(
        "eng",
        [Synset(name, "n", f"a {name}", depth(name)) for name in parents],
        [Hypernym(low, high, False) for low, high in parents.items() if high],
        {word: [Sense(synset, 1.0)] for word, synset in words.items()},
    )


def pets_lexicon():
    parents = {
        "animal": None,
        "dog": "animal",
        "feline": "animal",
        "cat": "feline",
        "poodle": "dog",
    }
    parents |= {"kitten": "cat", "toy poodle": "poodle", "rock": None}
    words = {name: name for name in parents if name != "poodle"}
    return lexicon_of(parents, words | {"hound": "dog", "Poodle": "poodle"})


def blob(size, seed=0, width=8):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(size, width)).astype(np.float32)
    return Terms([f"e{seed}-{n}" for n in range(size)], vectors, counts=np.arange(size, 0.0, -1))


def families(seed=0, groups=12, size=15, width=16):
    """Terms, and each member's true parent: a hub that lies off to one side of its family."""
    random = np.random.default_rng(seed)
    centres, offset = random.normal(size=(groups, width)), 1.2 * random.normal(size=width)
    names = ["top", *(f"hub{group}" for group in range(groups))]
    vectors, pairs = [2 * offset, *(centres + offset)], [(name, "top") for name in names[1:]]
    for group in range(groups):
        for member in range(size):
            names.append(f"m{group}x{member}")
            vectors.append(centres[group] + 0.3 * random.normal(size=width))
            pairs.append((names[-1], f"hub{group}"))
    counts = random.permutation(len(names)) + 1.0
    return Terms(names, np.array(vectors, np.float32), counts=counts), pairs


def save(embeddings, path):
    np.savez(path, names=embeddings.names, vectors=embeddings.vectors, power=embeddings.counts)
    return path


def cypher(db, text, **parameters):
    return db.run_text(text, parameters, write=True)


def parents_in(db, tree):
    text = "MATCH (c:Entity {tree: $tree})-[:PARENT]->(p) RETURN c.key AS child, p.key AS parent"
    rows = cypher(db, text, tree=tree)
    assert len({row["child"] for row in rows}) == len(rows)
    return {row["child"]: row["parent"] for row in rows}


def parents_of(tree):
    return dict.fromkeys(tree.keys, "") | dict(tree.edges())


def snapshot(db, where="true"):
    """Every node that fits `where`, with the relationships that leave it."""
    return cypher(
        db,
        f"""MATCH (n) WHERE {where}
        RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS properties,
          COLLECT {{
            MATCH (n)-[r]->(m) RETURN [type(r), properties(r), elementId(m)] ORDER BY elementId(r)
          }} AS out
        ORDER BY id""",
    )


def start(*arguments, env=None, **options):
    command = [sys.executable, "-m", "arborvec", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes, **options)


def run(*arguments, **options):
    process = start(*arguments, **options)
    out, err = process.communicate(timeout=600)
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def error_of(done):
    """The one line that a failed command ends in."""
    assert done.returncode != 0
    assert "Traceback" not in done.stderr, done.stderr
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("Error: ")]
    assert done.stderr.rstrip().endswith(line)
    return line


def content(db, tree):
    """All that a tree holds but its history, in a form that leaves out element ids."""
    record = records.require(db, TreeRecord, tree)
    nodes = cypher(
        db,
        """MATCH (n:Entity|Newcomer|Removed {tree: $tree})
        RETURN n.key AS key, COLLECT { UNWIND labels(n) AS l RETURN l ORDER BY l } AS labels,
          properties(n) AS properties,
          COLLECT {
            MATCH (n)-[r]->(m) RETURN [type(r), properties(r), coalesce(m.key, m.name)] AS edge
            ORDER BY edge[0], edge[2]
          } AS out
        ORDER BY key""",
        tree=tree,
    )
    stored = vectors.read_vectors(db, record) if record.width else Terms([], [], counts=[])
    rows = zip(stored.keys, map(bytes, stored.vectors), stored.counts, strict=True)
    unstable = ("revision", "lowest_power")
    return nodes, sorted(rows), {k: v for k, v in record.properties.items() if k not in unstable}


def check_whole(db, tree):
    """The tree is a tree, and its depths, counts and vectors agree with its nodes."""
    record, hierarchy = records.require(db, TreeRecord, tree), arborvec.read(tree, db=db)
    wrong = "MATCH (c:Entity)-[:PARENT]->(p) WHERE c.depth <> p.depth + 1 RETURN c.key"
    assert cypher(db, wrong) == []
    assert [
        getattr(record, name) for name in ("entities", "height", "decided", "categories", "waiting")
    ] == [
        len(hierarchy),
        hierarchy.depth.max(),
        hierarchy.decided.sum(),
        hierarchy.categories.sum(),
        len(arborvec.waiting(tree, db=db)),
    ]
    if record.width:
        keys = vectors.read_vectors(db, record).keys
        assert set(keys) <= set(hierarchy.keys) and len(keys) == len(hierarchy) - record.unembedded
    return hierarchy
