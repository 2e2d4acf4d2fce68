"""The whole `build` call beside faiss, each side on all cores and in a process of its own.

    python benchmarks/search.py FOLDER_OF_EN_CORE_WEB_LG [100000] [342912] [1000000]

The million is that of million.py. `--earlier CHECKOUT` also runs another version's searches,
and `--quick` leaves out exact search and HNSW.
Shares of exact parents are from a sample of 10,000, and of 4,000 in the million. It needs Linux.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import command, processor, save, show, synthetic, timed

from arborvec.loader.build.builder import Builder
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.loader.readers.vectors import read_embeddings
from arborvec.loader.search.parents import exact_parents

MILLION = 1_000_000
# The share of exact parents at which the sides are compared.
WANTED = {100_000: 0.975, 342_912: 0.95, MILLION: 0.9}
OWN = {
    100_000: [("cells", 1), ("annoy", 1), ("exact", 1)],
    342_912: [("cells", 0.75), ("cells", 1), ("annoy", 1)],
    MILLION: [("cells", 0.2), ("cells", 1)],
}


def fast_scan(lists: int, probes: tuple[int, ...], k_factor: int) -> tuple[str, list[str]]:
    return f"IVF{lists},PQ150x4fs,RFlat", [f"nprobe={n},k_factor_rf={k_factor}" for n in probes]


# The best numbers of lists and of reranked candidates, with probes on both sides of the share.
PEERS = {
    100_000: [
        fast_scan(256, (32, 56), 16),
        fast_scan(512, (48, 80), 16),
        ("HNSW16", ["efConstruction=64,efSearch=48", "efConstruction=64,efSearch=128"]),
    ],
    342_912: [fast_scan(512, (24, 56), 16), fast_scan(1024, (40, 80), 16)],
    MILLION: [fast_scan(1024, (1, 3), 32), fast_scan(2048, (1, 4), 32)],
}


def entities(folder: Path, size: int) -> Terms:
    if size == MILLION:
        return synthetic(size, 300)
    words = Builder(read_embeddings(folder), TreeSettings(power="wordfreq"))
    vectors = words.terms.vectors[:size]
    return Terms([f"word {row}" for row in range(size)], vectors, counts=words.power[:size])


def truth_of(data: Terms) -> tuple[np.ndarray, np.ndarray]:
    count = 4_000 if len(data) == MILLION else 10_000
    rows = np.sort(np.random.default_rng(1).permutation(len(data))[:count])
    return rows, exact_parents(Builder(data, TreeSettings()).problem, rows, 1.0).parents[:, 0]


def measure(file: Path, truth: tuple, *method: object, checkout: str | None = None) -> dict:
    out, script = file.with_suffix(".csv"), Path(__file__).with_name("peers.py")
    env = os.environ | ({"PYTHONPATH": f"{checkout}/src"} if checkout else {})
    line = [sys.executable, script, file, out, *map(str, method)]
    printed, whole = timed(subprocess.check_output, line, env=env, stderr=subprocess.DEVNULL)
    with out.open(encoding="utf-8") as stream:
        parents = np.array([int(parent) for _, parent in csv.reader(stream)])
    found, (rows, exact) = json.loads(printed), truth
    return {
        "method": " ".join(map(str, ["earlier"] * bool(checkout) + list(method))),
        "call_s": found["seconds"],
        "process_s": whole,
        "exact": float(np.mean(parents[rows] == exact)),
        "matrices": found["peak"] / (len(parents) * 300 * 4),
    }


def time_at(share: float, runs: list[dict], clock: str) -> float:
    """Interpolated in log error and log time. Infinite if no run gets that far."""
    errors = [-np.log(1.0001 - run["exact"]) for run in runs]
    times = np.log([run[clock] for run in runs])
    return float(np.exp(np.interp(-np.log(1.0001 - share), errors, times, right=np.inf)))


def compare(file: Path, truth: tuple, size: int, earlier: str | None, quick: bool) -> None:
    own = [method for method in OWN[size] if not (quick and method[0] == "exact")]
    rows = [measure(file, truth, *method) for method in own]
    for row, (search, effort) in zip(rows, own, strict=True):
        if search != "exact" and size < MILLION:
            options = ["--search", search, "--effort", effort, "--p", 1]
            done = command("build", file, "--out", file.with_name("tree.csv"), *options)
            row["process_s"] = done["seconds"]
    if earlier:
        methods = own if size == 100_000 else own[size < MILLION :][:1]
        rows += [measure(file, truth, *method, checkout=earlier) for method in methods]
    peers = [
        [measure(file, truth, "faiss", index, each) for each in settings]
        for index, settings in PEERS[size]
        if not (quick and index.startswith("HNSW"))
    ]
    call, process = (
        min(time_at(WANTED[size], runs, clock) for runs in peers)
        for clock in ("call_s", "process_s")
    )
    for row in rows:
        row |= {"call_speed": call / row["call_s"], "process_speed": process / row["process_s"]}
    title = f"{size:,} entities. At {WANTED[size]:.1%}, faiss's call takes {call:.1f} s"
    show(f"{title}, and its process {process:.1f} s", rows + [r for runs in peers for r in runs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("sizes", nargs="*", type=int, default=list(WANTED))
    parser.add_argument("--earlier")
    parser.add_argument("--quick", action="store_true")
    asked = parser.parse_args()
    print(processor())
    for size in asked.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            data = entities(asked.folder, size)
            file, truth = save(data, Path(scratch, "vectors.npz")), truth_of(data)
            del data
            compare(file, truth, size, asked.earlier, asked.quick)


if __name__ == "__main__":
    main()
