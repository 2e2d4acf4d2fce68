"""1,000,000 synthetic vectors, 300 wide: read, built, loaded, replaced and scored.

The server has its default memory. WordNet's words name the first entities, so that scoring
has work.
"""

import sys
from dataclasses import replace

from common import command, processor, processor_seconds, save, scratch_home, show, synthetic

import arborvec
from arborvec.loader.text.wordnet import read_wordnet

SIZE, WIDTH = int(sys.argv[1]) if sys.argv[1:] else 1_000_000, 300

if __name__ == "__main__":
    with scratch_home() as home:
        arborvec.import_wordnet()
        names = [word for word in read_wordnet().words if len(word) <= 14]
        other = synthetic(SIZE, WIDTH, seed=1)
        keys = synthetic(SIZE, 1, names).names
        save(replace(other, names=keys[::-1]), home / "other.npz")
        del other
        load = [
            "load",
            save(synthetic(SIZE, WIDTH, names), home / "v.npz"),
            "--tree",
            "t",
            "--search",
            "cells",
            "--effort",
            0.2,
        ]
        for name, arguments in {
            "load": load,
            "evaluate edges": ["evaluate", "edges"],
            "replace, with the same file": load,
            "replace, with other vectors and counts": [load[0], home / "other.npz", *load[2:]],
            "show": ["show", "dog"],
        }.items():
            before, run = processor_seconds(), command(*arguments)
            run["processor_seconds"] = processor_seconds() - before
            show(name, run | {"matrices": run["peak_mb"] * 1e6 / (4 * SIZE * WIDTH)})
        show("Stored", arborvec.trees())
        print(processor())
