"""How a model's time and memory grow: `predict.py FOLDER_OF_EN_CORE_WEB_LG MODEL [PART ...]`.

`MODEL` is one that `hypernyms.py --keep` saved. The parts are:

    scoring   ranks 10,000 and 100,000 real vectors, and compares with scoring every pair
    command   runs `arborvec predict` on the same, writing to Neo4j
    million   ranks a sample of 1,000,000 terms among them all; run it alone, for its memory
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
from common import command, save, scratch_home, show

import arborvec
from arborvec.loader.core.arrays import spans
from arborvec.loader.core.terms import Terms, without_zero_vectors
from arborvec.loader.models.model import Model
from arborvec.loader.models.model_file import load_model
from arborvec.loader.models.ranking import rank
from arborvec.loader.readers.vectors import read_embeddings
from arborvec.loader.text.frequencies import word_frequencies

SIZES = (10_000, 100_000)
CHECKED = 2_000
MILLION, RANKED_OF_A_MILLION = 1_000_000, 10_000


def by_frequency(folder: str) -> Terms:
    words = without_zero_vectors(read_embeddings(Path(folder)))
    counts = word_frequencies(words.names, "eng")
    return Terms(words.names, words.vectors, counts=counts).take(np.argsort(-counts, kind="stable"))


def scoring(words: Terms, model: Model) -> None:
    rows = []
    for size in SIZES:
        terms = words.take(np.arange(size))
        wall, cpu = time.perf_counter(), time.process_time()
        found = rank(model.scorer(terms, "eng"), np.arange(size), top=15)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        sample = np.sort(np.random.default_rng(0).permutation(size)[:CHECKED])
        exact = rank(model.scorer(terms, "eng", exact=True), sample, top=1)
        same, sure = found.parents[sample, 0] == exact.parents[:, 0], exact.scores[:, 0] >= 0.3
        rows.append(
            {"terms": size, "seconds": wall, "cpu_seconds": cpu}
            | {"same_first_guess": same.mean(), "where_it_scores_0.3": same[sure].mean()}
            | {"mean_score_error": np.abs(found.scores[sample, 0] - exact.scores[:, 0]).mean()}
        )
    show(f"Ranking every term; {CHECKED:,} are compared with scoring every pair", rows)


def whole_command(words: Terms, model: str) -> None:
    rows = []
    with scratch_home() as home:
        for size in SIZES:
            vectors = save(words.take(np.arange(size)), home / "words.npz")
            arborvec.load(vectors, str(size), search="cells")
            rows.append({"terms": size, **command("predict", "--tree", size, "--model", model)})
    show("arborvec predict", rows)


def a_million(words: Terms) -> Terms:
    """The real words, and then phrases of two of them with a blend of their vectors."""
    random, real = np.random.default_rng(0), len(words)
    vectors = np.empty((MILLION, words.vectors.shape[1]), np.float32)
    vectors[:real], names = words.vectors, list(words.names)
    for span in spans(MILLION, 10_000, start=real):
        first, head = random.integers(real, size=(2, span.stop - span.start))
        vectors[span] = 0.4 * words.vectors[first] + 0.6 * words.vectors[head]
        names += [f"{names[a]} {names[b]}" for a, b in zip(first, head, strict=True)]
    return Terms(names, vectors, counts=MILLION / np.arange(1.0, MILLION + 1))


def million(terms: Terms, model: Model) -> None:
    start = time.process_time()
    scorer = model.scorer(terms, "eng")
    # Whole batches, as a run over all the terms would make them.
    batches = scorer.batches(np.arange(MILLION))
    ready = time.process_time()
    children = np.concatenate(batches[:: MILLION // RANKED_OF_A_MILLION])
    rank(scorer, children, top=15)
    row = {"ranked": len(children), "setup_cpu_seconds": ready - start}
    row["ranking_cpu_seconds"] = time.process_time() - ready
    row["peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    show("A million terms", [row])


if __name__ == "__main__":
    folder, path, *parts = sys.argv[1:]
    for part in parts or ("scoring", "command"):
        if part == "million":
            million(a_million(by_frequency(folder)), load_model(path).model)
        elif part == "command":
            whole_command(by_frequency(folder), path)
        else:
            scoring(by_frequency(folder), load_model(path).model)
