"""Whole commands beside an earlier commit's: `commands.py COMMIT [SIZE] [ROUNDS]`.

The two versions take turns, and each command's best time counts. The first round warms the servers.
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from changes import WIDTH, next_month
from common import processor, save, show, synthetic, timed
from versions import side_by_side


def commands(size: int, folder: Path) -> dict[str, list[object]]:
    data = synthetic(size, WIDTH)
    first, second = save(data, folder / "first.npz"), save(next_month(data), folder / "second.npz")
    new, paths = save(synthetic(100, WIDTH, seed=2), folder / "new.npz"), folder / "paths.txt"
    paths.write_text("".join(f"a{n % 20} > b{n % 400} > c{n}\n" for n in range(size)))
    one, two, three, four = (data.names[size // 2 + step] for step in range(4))
    on_tree = {
        "load": ["load", first],
        "show": ["show", one],
        "suggest": ["suggest", new],
        "add": ["add", new],
        "move": ["move", two, "--under", one],
        "rename": ["rename", two, "another name"],
        "merge": ["merge", three, "--into", one],
        "remove": ["remove", four],
        "reject": ["reject", one, "--under", data.names[0]],
        "category": ["category", "mine", "--under", one],
        "undo": ["undo"],
        "export": ["export", "--out", "sheet.csv"],
        "import of that sheet": ["import", "tree", "sheet.csv"],
        "update": ["update", second],
        "update --rebuild": ["update", "--rebuild"],
        "clusters": ["clusters"],
        "load --replace": ["load", first, "--replace"],
    }
    return {
        "build": ["build", first, "--out", "built.csv"],
        **{name: [*words, "--tree", "t"] for name, words in on_tree.items()},
        "import tree": ["import", "tree", paths, "--tree", "paths"],
        "update of that": ["update", "--tree", "paths"],
        "drop": ["drop", "t"],
        "drop of the import": ["drop", "paths"],
    }


def main(commit: str, size: str = "30000", rounds: str = "3") -> None:
    seconds = defaultdict(list)
    with TemporaryDirectory() as folder, side_by_side(commit) as versions:
        listed = commands(int(size), Path(folder))
        for _ in range(int(rounds)):
            for command, words in listed.items():
                for name, version in versions.items():
                    seconds[command, name].append(timed(version.run, *words)[1])
    best = {key: min(times[1:] or times) for key, times in seconds.items()}
    rows = [
        {"command": command, commit: best[command, commit], "now": best[command, "now"]}
        | {"ratio": best[command, "now"] / best[command, commit]}
        for command in listed
    ]
    show(f"Seconds, on {int(size):,} entities", rows)
    print(processor())


if __name__ == "__main__":
    main(*sys.argv[1:])
