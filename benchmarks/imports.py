"""`import tree` on Shopify's taxonomy and on ten copies of it, beside `load` of as many vectors."""

import os
from pathlib import Path
from statistics import median

from common import command, data, save, scratch_home, show, synthetic

import arborvec

WIDTH = 384


def copies(path: Path, count: int, out: Path) -> Path:
    """Each copy has its own ids and top names. The other names repeat, as they do in shops."""
    lines = [line for line in path.read_text("utf-8").splitlines() if line.startswith("gid:")]
    with out.open("w", encoding="utf-8") as stream:
        for copy in range(count):
            for key, _, names in (line.partition(" : ") for line in lines):
                stream.write(f"{key.strip()}.{copy} : Shop {copy} {names}\n")
    return out


def measured(runs: int, *arguments: object) -> dict[str, float]:
    """Medians of whole commands. CPU time and memory are the command's, without the server's."""
    found = []
    for run in range(runs):
        before = sum(os.times()[2:4])
        done = command(*arguments, "--tree", f"t{run}")
        assert not done["error"], done["error"]
        found.append(done | {"cpu_seconds": sum(os.times()[2:4]) - before})
    for run in range(runs):
        arborvec.drop(f"t{run}")
    names = ("seconds", "cpu_seconds", "peak_mb")
    return {name: median(each[name] for each in found) for name in names}


def main() -> None:
    shopify, rows = data("taxonomies/shopify-en/raw/categories.txt"), []
    with scratch_home() as home:
        # This also warms the server.
        size = len(arborvec.import_tree(shopify, "shop"))
        exported = [arborvec.export(home / name, "shop") for name in ("t.xlsx", "t.ttl")]
        arborvec.drop("shop")
        for times, runs, files in (
            (1, 3, [shopify, *exported]),
            (10, 1, [copies(shopify, 10, home / "copies.txt")]),
        ):
            vectors = save(synthetic(size * times, WIDTH), home / "vectors.npz")
            load = measured(runs, "load", vectors)
            rows.append({"nodes": size * times, "command": "load"} | load | {"over_load": 1})
            for file in files:
                found = measured(runs if file.suffix == ".txt" else 1, "import", "tree", file)
                found["over_load"] = found["seconds"] / load["seconds"]
                rows.append({"nodes": size * times, "command": f"import {file.suffix}"} | found)
    show("Importing a taxonomy", rows)


if __name__ == "__main__":
    main()
