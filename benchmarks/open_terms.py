"""Terms that no training pair holds: `open_terms.py [--keep-synonyms]`.

One WordNet guide serves TExEval-2 and SemEval-2018 task 9. It is trained once, without the terms
of either and, unless they are to be kept, without the synonyms of SemEval's test terms.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import ENCODER, data, show, timed

import arborvec
from arborvec.loader.build.builder import Builder
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import Pair, folded, without
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.baselines import MostFrequent, NeighbourVote, WordingRules
from arborvec.loader.models.guides import wordnet_guide
from arborvec.loader.models.lstm.background import background_for
from arborvec.loader.models.lstm.training import fit_lstm_model
from arborvec.loader.models.lstm.wordnet import vocabulary
from arborvec.loader.models.model import Scorer
from arborvec.loader.models.pairs.splits import synonyms
from arborvec.loader.models.pairs.subtrees import wordnet_subtrees
from arborvec.loader.models.ranking import rank, rank_for_tree
from arborvec.loader.readers.pair_lists import read_semeval
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.text.encoder import SentenceEncoder
from arborvec.loader.text.wording import ENDING, LONGEST_HEAD, PART, words_of
from arborvec.loader.text.wordnet import read_wordnet

TAXONOMIES = {
    name: list(pairs_from(data(f"texeval2/{name}.taxo")))
    for name in ("environment_eurovoc", "science", "science_eurovoc")
}
# Settings are chosen on these, never on the sets above.
VALIDATION = [
    [pair for pair in pairs if pair.hops == 1]
    for pairs in wordnet_subtrees(read_wordnet(), seed=7)
    if len({pair.hyponym for pair in pairs}) >= 80
][:16]
TASK = {
    part: read_semeval(data(f"semeval2018/1A.english.{part}.data.txt"))
    for part in ("training", "trial", "test")
}


def terms_of(pairs: list[Pair]) -> list[str]:
    return sorted({str(term) for pair in pairs for term in (pair.hyponym, pair.hypernym)})


def embedded(names: list[str]) -> Terms:
    encoder = SentenceEncoder.named(ENCODER)
    return Terms(names, encoder.encode(names), encoder=encoder)


def by_wording(weakest: int) -> Callable[[list[str]], arborvec.Hierarchy]:
    return lambda names: Builder(embedded(names), TreeSettings()).tree(
        guide=lambda terms: rank_for_tree(
            WordingRules(terms, "eng", weakest), np.arange(len(terms))
        )
    )


def texeval(guide: Path) -> None:
    methods = {
        "plain": lambda names: arborvec.build(names, encoder=ENCODER),
        "head words": by_wording(LONGEST_HEAD),
        "head words, endings": by_wording(ENDING),
        "head words, endings, parts": by_wording(PART),
        "guided": lambda names: arborvec.build(names, encoder=ENCODER, guide=guide),
    }

    def f1_scores(gold: list[Pair], method: str) -> list[float]:
        shuffled = np.random.default_rng(0).permutation(terms_of(gold)).tolist()
        f1 = arborvec.evaluate_edges(methods[method](shuffled), gold=gold).f1
        return [*(f1["edge"][name] for name in ("precision", "recall", "f1")), f1["ancestor"]["f1"]]

    rows, measures = [], ("precision", "recall", "edge_f1", "ancestor_f1")
    sets = {"validation": VALIDATION} | {name: [gold] for name, gold in TAXONOMIES.items()}
    for name, golds in sets.items():
        for method in methods:
            means = np.mean([f1_scores(gold, method) for gold in golds], axis=0).tolist()
            rows.append({"set": name, "tree": method, **dict(zip(measures, means, strict=True))})
    show("TExEval-2", rows)


def semeval_scores(scorer: Scorer, candidates: int, part: str) -> dict[str, float]:
    terms, scores = scorer.terms, []
    ranked = rank(scorer, terms.rows(TASK[part]), candidates, top=15).parents
    for guesses, hypernyms in zip(ranked, TASK[part].values(), strict=True):
        gold = set(map(folded, hypernyms))
        hits = 1 + np.flatnonzero([row >= 0 and terms.names[row] in gold for row in guesses])
        precision = (np.arange(1, len(hits) + 1) / hits).sum() / min(15, len(gold))
        scores.append((1 in hits, 1 / hits[0] if len(hits) else 0, precision))
    return dict(zip(("p_at_1", "mrr", "map"), np.mean(scores, axis=0).tolist(), strict=True))


def semeval(guide: Path, banned_hyponyms: set[str]) -> None:
    listed = data("semeval2018/1A.english.vocabulary.txt").read_text("utf-8").splitlines()
    candidates = list(dict.fromkeys(map(folded, listed)))
    names = list(dict.fromkeys(candidates + [folded(t) for part in TASK.values() for t in part]))
    pairs = [
        Pair(term, hypernym)
        for term, hypernyms in TASK["training"].items()
        if folded(term) not in banned_hyponyms
        for hypernym in hypernyms
    ]
    background, terms = background_for(guide, embedded(names), "eng", [])
    model, seconds = timed(
        fit_lstm_model, without(pairs, TASK["test"]), terms, background=background
    )
    scorers = {
        "model": model.scorer(terms, "eng"),
        "vote": NeighbourVote(model.graph, terms),
        "most frequent": MostFrequent(model.graph, terms),
    }
    rows = [
        {"part": part, "method": method, **semeval_scores(scorer, len(candidates), part)}
        for part in ("trial", "test")
        for method, scorer in scorers.items()
    ]
    show(f"SemEval-2018, English (training took {seconds:.0f} s)", rows)


def synonyms_of_test_terms() -> set[str]:
    """By any of their senses, with case and plurals aside."""
    lexicon, spellings = read_wordnet(), {words_of(term, "eng") for term in TASK["test"]}
    listed = {word for word in vocabulary(lexicon) if words_of(word, "eng") in spellings}
    return synonyms(listed, lexicon.words)


if __name__ == "__main__":
    related = set() if "--keep-synonyms" in sys.argv else synonyms_of_test_terms()
    held_out = [term for pairs in (*TAXONOMIES.values(), *VALIDATION) for term in terms_of(pairs)]
    held_out += [term for part in TASK.values() for term in part] + sorted(related)
    guide, seconds = timed(wordnet_guide, SentenceEncoder.named(ENCODER), "eng", held_out)
    print(f"The guide took {seconds:.0f} s. It lacks {len(related):,} synonyms.", flush=True)
    texeval(guide)
    semeval(guide, related)
