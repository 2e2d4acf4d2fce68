"""One timed build, in a process of its own: `peers.py VECTORS.npz OUT.csv METHOD SETTING ...`.

Each reads the file, finds every entity's parent at p = 1, and writes the edges. It prints the
seconds until it had the parents, and its peak memory. `search.py` runs it.
"""

import csv
import json
import sys
import time
from pathlib import Path

import numpy as np

BLOCK = 1_000


def own(path: str, search: str, effort: str) -> tuple[list[str], np.ndarray]:
    import arborvec

    options = {} if search == "exact" else {"effort": float(effort)}
    tree = arborvec.build(path, search=search, p=1, **options)
    return tree.names, tree.parents


def with_faiss(path: str, factory: str, parameters: str) -> tuple[list[str], np.ndarray]:
    """The index is searched and then extended, a block at a time, with one product inside each."""
    import faiss

    with np.load(path) as file:
        order = np.argsort(-file["power"], kind="stable")
        names, points = file["names"][order].tolist(), file["vectors"][order]
    root = points.mean(axis=0)
    faiss.normalize_L2(points)
    index = faiss.index_factory(points.shape[1], factory, faiss.METRIC_INNER_PRODUCT)
    if not index.is_trained:
        lists = faiss.extract_index_ivf(index)
        lists.cp.niter, lists.cp.min_points_per_centroid = 5, 1
        index.train(points[:: max(4, len(points) // (40 * lists.nlist))])
    faiss.ParameterSpace().set_index_parameters(index, parameters)
    parents, too_late = np.empty(len(points), int), np.triu(np.full((BLOCK, BLOCK), -9, "f4"))
    for start in range(0, len(points), BLOCK):
        block = points[start : start + BLOCK]
        cosines, found = index.search(block, 1)
        within = block @ block.T + too_late[: len(block), : len(block)]
        best = [cosines[:, 0], within.max(axis=1), block @ root / np.linalg.norm(root)]
        rivals = [found[:, 0], start + within.argmax(axis=1), -1]
        parents[start : start + BLOCK] = np.choose(np.argmax(best, axis=0), rivals)
        index.add(block)
    return names, parents


if __name__ == "__main__":
    source, out, method, *settings = sys.argv[1:]
    # Imports count for the whole process, and not for the call.
    __import__("faiss" if method == "faiss" else "arborvec.api.in_memory")
    start = time.perf_counter()
    build = with_faiss if method == "faiss" else own
    names, parents = build(source, *[method] * (method != "faiss"), *settings)
    seconds = time.perf_counter() - start
    with Path(out).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(zip(names, parents.tolist(), strict=True))
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    print(json.dumps({"seconds": seconds, "peak": peak}))
