"""Each command at 10,000 and at 100,000 entities: `scale.py [ordinary] [star] [chain]`.

The vectors are synthetic and 32 wide. A tenth of the entities are named after WordNet's words.
"""

import sys
from itertools import pairwise
from pathlib import Path

from common import command, save, scratch_home, show, synthetic

import arborvec


def commands(home: Path, shape: str, size: int, words: list[str]) -> dict[str, list]:
    entities = synthetic(size, 32, words[: size // 10])
    first, last = entities.names[0], entities.names[-1]
    options = ["--p", 0] if shape == "star" else []
    if shape == "chain":
        (home / "known.tsv").write_text("".join(f"{b}\t{a}\n" for a, b in pairwise(entities.names)))
        options = ["--known", home / "known.tsv"]
    vectors, new = (
        save(entities, home / "v.npz"),
        save(synthetic(100, 32, seed=1), home / "new.npz"),
    )
    listed = {
        "load": ["load", vectors, "--tree", "t", *options],
        **{f"evaluate {what}": ["evaluate", what] for what in ("edges", "paths", "lca")},
        "query ancestors": ["query", "ancestors", f"name={last}"],
        "query path": ["query", "path", f"name={last}"],
        "query subtree": ["query", "subtree", f"name={first}"],
        "query lca": ["query", "lca", f"a={last}", f"b={entities.names[-2]}"],
        "show": ["show", first],
        "add": ["add", new],
        "move": ["move", entities.names[1], "--under", ""],
        "clusters": ["clusters"],
        **{f"export {kind}": ["export", "--out", home / f"t.{kind}"] for kind in ("html", "csv")},
        "import tree": ["import", "tree", home / "t.csv", "--tree", "t"],
    }
    if shape == "ordinary":
        listed |= {
            "build, hubness": ["build", vectors, "--out", home / "b.ttl", "--power", "hubness"],
            "suggest": ["suggest", save(synthetic(100, 32, seed=2), home / "other.npz")],
            "report": ["report", "--out", home / "r.html"],
            "train": ["train", "--model", "m", "--networks", 1, "--epochs", 2],
            "predict": ["predict", "--model", "m", "--top", 3],
        }
    return listed | {"drop": ["drop", "t"]}


if __name__ == "__main__":
    with scratch_home() as folder:
        arborvec.import_wordnet()
        common_words = arborvec.build(arborvec.sample_path()).names
        for kind in sys.argv[1:] or ("star", "chain", "ordinary"):
            small, large = (
                {
                    name: command(*line)
                    for name, line in commands(folder, kind, count, common_words).items()
                }
                for count in (10_000, 100_000)
            )
            rows = [
                {"command": name}
                | {
                    f"{column} {size}": runs[name][column]
                    for column in ("seconds", "peak_mb")
                    for size, runs in (("10k", small), ("100k", large))
                }
                | {"error": (large[name]["error"] or small[name]["error"] or "")[:70]}
                for name in small
            ]
            show(kind, rows)
