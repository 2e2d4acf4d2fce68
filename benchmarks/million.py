"""1,000,000 synthetic vectors, 300 wide: read, built, loaded, replaced and scored.

The server has its default memory. WordNet's words name the first entities, so that scoring
has work.
"""

from common import command, processor, save, scratch_home, show, synthetic

import arborvec
from arborvec.loader.text.wordnet import read_wordnet

SIZE, WIDTH = 1_000_000, 300

if __name__ == "__main__":
    with scratch_home() as home:
        arborvec.import_wordnet()
        names = [word for word in read_wordnet().words if len(word) <= 14]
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
            "replace": load,
            "show": ["show", "dog"],
        }.items():
            run = command(*arguments)
            show(name, run | {"matrices": run["peak_mb"] * 1e6 / (4 * SIZE * WIDTH)})
        show("Stored", arborvec.trees())
        print(processor())
