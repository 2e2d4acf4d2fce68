"""What changing a tree costs: `changes.py [SIZE]`, on synthetic vectors 300 wide.

An update and a backup against a load, one edit and its undo against those on a small tree, and
diff's memory.
"""

import statistics
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import save, scratch_home, show, synthetic, timed

import arborvec
from arborvec.loader.core.terms import Terms

WIDTH = 300


def next_month(data: Terms) -> Terms:
    """1% of the rows differ: a third gone, a third with another vector, a third new."""
    third = len(data) // 300
    picked = np.random.default_rng(1).permutation(len(data))
    kept, new = data.take(np.sort(picked[third:])), synthetic(third, WIDTH, seed=1)
    kept.vectors[:: len(kept) // third] += 0.1
    return replace(
        kept,
        names=kept.names + new.names,
        vectors=np.vstack([kept.vectors, new.vectors]),
        counts=np.append(kept.counts, np.ones(third)),
    )


def edit_seconds(db: arborvec.Database, trees: dict[str, list[str]]) -> list[dict]:
    """The median of each edit with its undo. The trees take turns, so both meet the same load."""
    edits = {
        "move": lambda tree, a, b: arborvec.move(a, b, tree, db=db),
        "rename": lambda tree, a, b: arborvec.rename(a, "another name", tree, db=db),
        "merge": lambda tree, a, b: arborvec.merge(a, b, tree, db=db),
        "remove": lambda tree, a, b: arborvec.remove(a, tree, db=db),
        "category": lambda tree, a, b: arborvec.category("new", a, tree, db=db),
        "reject": lambda tree, a, b: arborvec.reject(a, b, tree, db=db),
    }
    random, rows = np.random.default_rng(0), []
    for name, edit in edits.items():
        seconds = {tree: [] for tree in trees}
        for _ in range(11):
            for tree, keys in trees.items():
                # The earlier of two entities cannot lie under the later.
                high, low = np.sort(random.choice(len(keys), 2, replace=False))
                spent = timed(edit, tree, keys[low], keys[high])[1]
                seconds[tree].append(spent + timed(arborvec.undo, tree, db=db)[1])
        small, large = (statistics.median(each[2:]) for each in seconds.values())
        rows.append({"edit": name, "small_s": small, "large_s": large, "ratio": large / small})
    return rows


def diff_megabytes(tree: arborvec.Hierarchy, size: int, home: Path) -> float:
    part = tree.take(np.arange(size))
    moved = np.where(np.arange(size) % 100 == 99, 0, part.parents)
    files = home / "a.csv", home / "b.csv"
    for file, side in zip(files, (part, replace(part, parents=moved)), strict=True):
        side.to_pandas().to_csv(file, index=False)
    tracemalloc.start()
    arborvec.diff(*files)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with scratch_home() as folder, arborvec.connect() as connection:
        small_data, data = synthetic(1000, WIDTH), synthetic(size, WIDTH)
        small_tree = arborvec.load(small_data, "small", db=connection)
        arborvec.update(next_month(small_data), "small", db=connection)
        arborvec.undo("small", db=connection)
        built, loading = timed(arborvec.load, save(data, folder / "v.npz"), "large", db=connection)
        save(next_month(data), folder / "v.npz")
        done, updating = timed(arborvec.update, None, "large", db=connection)
        undoing = timed(arborvec.undo, "large", db=connection)[1]
        exported = arborvec.export(folder / "t.csv", "large", db=connection)
        importing = timed(arborvec.import_tree, exported, "large", db=connection)[1]
        saving = timed(arborvec.backup, "large", folder / "large.arborvec", db=connection)[1]
        restoring = timed(arborvec.restore, folder / "large.arborvec", "copy", db=connection)[1]
        spent = {
            "load": loading,
            "update": updating,
            "undo of it": undoing,
            "unchanged import": importing,
            "backup": saving,
            "restore": restoring,
        }
        show(
            f"{size:,} entities; the update: {done | {'changes': len(done['changes'])}}",
            [{"step": name, "seconds": s, "of_a_load": s / loading} for name, s in spent.items()],
        )
        show(
            "An edit and its undo",
            edit_seconds(connection, {"small": small_tree.keys, "large": built.keys}),
        )
        diff_megabytes(built, 100, folder)
        tenth, whole = (diff_megabytes(built, count, folder) for count in (size // 10, size))
        show("Peak memory of diff", {"tenth_mb": tenth, "whole_mb": whole, "ratio": whole / tenth})
