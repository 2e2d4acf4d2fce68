"""Looking at stored trees as a user can: by the API, the command line and the documented graph."""

import csv
import gc
import io
import json
import logging
import runpy
import shlex
import signal
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

import numpy as np

import arborvec

_NODES = """MATCH (n:Entity|Newcomer {tree: $tree}) WHERE n.key <> ''
RETURN n.key AS key, n.name AS name, n.definition AS definition,
  coalesce(n.aliases, []) AS aliases, n.power AS power, n.rank AS rank, n.depth AS depth,
  n.cluster AS cluster, n.cluster_key AS cluster_key, n.trained_in AS trained_in,
  CASE WHEN n:Newcomer THEN 'newcomer' WHEN n:Category THEN 'category' ELSE 'item' END AS kind,
  [(n)-[r:PARENT]->(p) | r {.distance, .score, .pinned, .known, key: p.key}] AS edges,
  COLLECT { MATCH (n)-[:ALSO_UNDER]->(p) RETURN p.key ORDER BY p.key } AS also_under,
  COLLECT { MATCH (n)-[:REJECTED_PARENT]->(p:Entity) RETURN p.key ORDER BY p.key } AS rejected,
  COLLECT {
    MATCH (n)-[r:RUNNER_UP|SUGGESTED_PARENT|PREDICTED_HYPERNYM]->(p)
    RETURN [type(r), p.key, r.rank, r.score, r.model] AS guess ORDER BY r.model, r.rank, guess
  } AS guesses"""


def graph(db, tree):
    """By key, the documented properties and edges of each entity and waiting newcomer."""
    found = {}
    for row in arborvec.query(_NODES, tree=tree, db=db):
        key, edges = row.pop("key"), row.pop("edges")
        assert key not in found, f"the key {key!r} is doubled"
        assert len(edges) == (row["kind"] != "newcomer"), f"{key!r} has the parents {edges}"
        edge = edges[0] if edges else {}
        found[key] = row | {
            "parent": edge.get("key"),
            "distance": edge.get("distance"),
            "score": edge.get("score"),
            "pinned": bool(edge.get("pinned")),
            "known": bool(edge.get("known")),
        }
    return found


def ups(node):
    """The keys of its parent and its further parents."""
    return [key for key in (node["parent"], *node["also_under"]) if key]


def above(nodes, key):
    """The keys that any chain of parents leads to."""
    seen, todo = set(), ups(nodes[key])
    while todo:
        if (up := todo.pop()) not in seen:
            seen.add(up)
            todo += ups(nodes[up])
    return seen


def whole(db, tree):
    """`graph`, once it is shown to be a tree with right depths and no cycle."""
    nodes = graph(db, tree)
    filed = {key: node for key, node in nodes.items() if node["kind"] != "newcomer"}
    for key, node in filed.items():
        assert set(ups(node)) <= filed.keys(), f"{key!r} is under what is not in the tree"
    for key, node in filed.items():
        assert node["depth"] == (filed[node["parent"]]["depth"] if node["parent"] else 0) + 1, key
        assert key not in above(filed, key), f"{key!r} lies under itself"
        assert len(set(ups(node))) == len(ups(node)), f"{key!r} has one parent twice"
        assert not set(ups(node)) & set(node["rejected"]), f"{key!r} is under a rejected parent"
    return nodes


def paths(db, tree):
    """Each entity as `A > B > C`, sorted."""
    nodes = whole(db, tree)

    def path(key):
        node = nodes[key]
        return f"{path(node['parent'])} > {node['name']}" if node["parent"] else node["name"]

    return sorted(path(key) for key, node in nodes.items() if node["kind"] != "newcomer")


def command(line):
    """Run `arborvec LINE` in this process, and put back what a command sets up for itself."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    log, interrupt = logging.getLogger("arborvec"), signal.getsignal(signal.SIGINT)
    before, threshold = (log.handlers[:], log.propagate, log.level), gc.get_threshold()
    arguments = ["arborvec", *shlex.split(line)]
    try:
        with patch.object(sys, "argv", arguments), redirect_stdout(out), redirect_stderr(err):
            runpy.run_module("arborvec", run_name="__main__")
    except SystemExit as end:
        code = end.code or 0
    finally:
        log.handlers, log.propagate, level = before
        log.setLevel(level)
        signal.signal(signal.SIGINT, interrupt)
        gc.set_threshold(*threshold)
    return CompletedProcess(line, code, out.getvalue(), err.getvalue())


def cli(line):
    """Run a command that must succeed."""
    done = command(line)
    assert done.returncode == 0, f"arborvec {line}\n{done.stderr}"
    return done


def cli_json(line):
    return json.loads(cli(f"{line} --json").stdout)


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_sheet(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def edit_sheet(path, changes, added=()):
    """`changes` has the new cells by a row's name, or None for a row to delete."""
    rows = read_sheet(path)
    assert changes.keys() <= {row["name"] for row in rows}
    kept = [row for row in rows if changes.get(row["name"], {}) is not None]
    return write_sheet(path, [*(row | changes.get(row["name"], {}) for row in kept), *added])


def family_rows(groups=3, size=4, width=8):
    """Rows of a table with vectors, and the (child, parent) names: hubs under "top"."""
    random = np.random.default_rng(0)
    centres, offset = random.normal(size=(groups, width)), random.normal(size=width)
    vectors = {"top": 2 * offset} | {f"hub{g}": centres[g] + offset for g in range(groups)}
    pairs = [(f"hub{group}", "top") for group in range(groups)]
    for group in range(groups):
        for member in range(size):
            vectors[f"m{group}x{member}"] = centres[group] + 0.3 * random.normal(size=width)
            pairs.append((f"m{group}x{member}", f"hub{group}"))
    rows = [
        {"name": name, "count": 900 - 9 * place, "vector": json.dumps(vector.round(3).tolist())}
        for place, (name, vector) in enumerate(vectors.items())
    ]
    return rows, pairs


def train_small_model(folder):
    """The path of a model for `family_rows(6, 8)` and any of its rows. It is quick, not good."""
    (rows, pairs), path = family_rows(6, 8), folder / "small.safetensors"
    with arborvec.connect() as db:
        arborvec.load(write_sheet(folder / "rows.csv", rows), "training", search="exact", db=db)
        arborvec.train(path, "training", pairs=pairs, networks=1, epochs=1, db=db)
        arborvec.drop("training", db=db)
    return path
