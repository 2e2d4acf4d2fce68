"""Terms that no training pair holds: TExEval-2 and SemEval-2018 task 9.

One WordNet guide serves both. It is trained once, with the terms of every set kept out.
"""

from typing import Any

import numpy as np
from common import ENCODER, data, show, timed

import arborvec
from arborvec.api.inputs import guide_path
from arborvec.loader.encoder import Encoder
from arborvec.loader.hypernyms.model_file import load_model
from arborvec.loader.hypernyms.rehearsals import small_taxonomies
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.training import fit_ranker
from arborvec.loader.pairs import Pair, folded, without
from arborvec.loader.readers.pairs import read_pairs, read_semeval
from arborvec.loader.readers.wordnet import read_wordnet

TAXONOMIES = {
    name: list(read_pairs(data(f"texeval2/{name}.taxo")))
    for name in ("environment_eurovoc", "science", "science_eurovoc")
}
# Settings are chosen on these, never on the sets above.
VALIDATION = [
    [pair for pair in pairs if pair.hops == 1]
    for pairs in small_taxonomies(read_wordnet(), seed=7)
    if len({pair.hyponym for pair in pairs}) >= 80
][:16]
TASK = {
    part: read_semeval(data(f"semeval2018/1A.english.{part}.data.txt"))
    for part in ("training", "trial", "test")
}


def terms_of(pairs: list[Pair]) -> list[str]:
    return sorted({term for pair in pairs for term in (pair.hyponym, pair.hypernym)})


def f1_scores(gold: list[Pair], **options: Any) -> list[float]:
    shuffled = np.random.default_rng(0).permutation(terms_of(gold)).tolist()
    f1 = arborvec.evaluate_edges(arborvec.build(shuffled, encoder=ENCODER, **options), gold=gold).f1
    return [*f1["edge"].values(), f1["ancestor"]["f1"]]


def texeval(guide: str) -> None:
    rows, measures = [], ("precision", "recall", "edge_f1", "ancestor_f1")
    for name, golds in {
        "validation": VALIDATION,
        **{n: [g] for n, g in TAXONOMIES.items()},
    }.items():
        for method, options in (("plain", {}), ("guided", {"guide": guide})):
            means = np.mean([f1_scores(gold, **options) for gold in golds], axis=0).tolist()
            rows.append({"set": name, "tree": method, **dict(zip(measures, means, strict=True))})
    show("TExEval-2", rows)


def semeval(guide: str) -> None:
    listed = data("semeval2018/1A.english.vocabulary.txt").read_text("utf-8").splitlines()
    candidates = list(dict.fromkeys(map(folded, listed)))
    names = list(dict.fromkeys(candidates + [folded(t) for part in TASK.values() for t in part]))
    vectors, encoding = timed(Encoder.named(ENCODER).encode, names)
    terms = Terms(names, vectors)
    pairs = [Pair(term, high) for term, highs in TASK["training"].items() for high in highs]
    background = load_model(guide).ranker.experts[0]
    ranker, training = timed(fit_ranker, without(pairs, TASK["test"]), terms, background=background)
    rows = []
    for part in ("trial", "test"):
        asked = np.unique(terms.rows(list(TASK[part])))
        guesses = dict(
            zip(asked, ranker.guess(terms, asked, len(candidates)).top(15).candidates, strict=True)
        )
        scores = []
        for term, highs in TASK[part].items():
            gold = set(map(folded, highs))
            hits = 1 + np.flatnonzero(
                [names[row] in gold for row in guesses[terms.index[folded(term)]]]
            )
            precision = (np.arange(1, len(hits) + 1) / hits).sum() / min(15, len(gold))
            scores.append((1 in hits, 1 / hits[0] if len(hits) else 0, precision))
        means = dict(zip(("p_at_1", "mrr", "map"), np.mean(scores, axis=0).tolist(), strict=True))
        rows.append({"part": part, "terms": len(scores), **means})
    show(f"SemEval-2018, English (encoding {encoding:.0f} s, training {training:.0f} s)", rows)


def wordnet_guide() -> str:
    held_out = [term for pairs in (*TAXONOMIES.values(), *VALIDATION) for term in terms_of(pairs)]
    held_out += [term for part in TASK.values() for term in part]
    path, seconds = timed(guide_path, "wordnet", ENCODER, "eng", held_out)
    print(f"The guide took {seconds:.0f} s.")
    return path


if __name__ == "__main__":
    texeval(guide := wordnet_guide())
    semeval(guide)
