"""`--guide cloze` beside the plain tree and the best constant parent.

    python benchmarks/cloze.py                                   English
    python benchmarks/cloze.py fra ita jpn cmn --spacy FOLDER    spaCy's models lie in that folder
    python benchmarks/cloze.py --speed --words 10000             CPU seconds, with an empty cache
    python benchmarks/cloze.py --scale --spacy FOLDER            all but the model, up to 100,000

A random sample of words is scored. Each chooses among the whole vocabulary, as it does in a tree.
"""

import argparse
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from common import data, show
from paper import MODELS
from predict import by_frequency
from word_truth import WordTruth, rows_to_score

import arborvec
from arborvec.loader.core.arrays import spans
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.models.cloze_prompts import built_in, filled
from arborvec.loader.models.guides import open_guide
from arborvec.loader.text.masked_model import MaskedModel
from arborvec.loader.text.wordnet import read_wordnet


def plain_tree(lang: str, spacy: Path | None) -> Hierarchy:
    if lang == "eng":
        return arborvec.build(data("words/en-10k.npz"), search="exact")
    options = {"lang": lang, "within": "wordnet", "limit": 10_000, "search": "exact"}
    return arborvec.build(spacy / MODELS[lang], **options)


def accuracy(lang: str, asked: argparse.Namespace) -> None:
    plain = plain_tree(lang, asked.spacy)
    truth, rows = WordTruth(plain.names, read_wordnet(lang)), rows_to_score(plain.names, asked.tune)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[: asked.words])
    ranking = open_guide(asked.guide, plain.terms, lang).rank(plain.terms, rows)
    constant, firsts = truth.best_constant(rows), ranking.parents[:, 0]
    parents = {
        "cloze": firsts,
        "plain": plain.parents[rows],
        f"always {plain.names[constant]!r}": np.full(len(rows), constant),
    }
    found = [{"parent": name} | truth.shares(rows, each) for name, each in parents.items()]
    show(f"{lang}: {len(rows):,} of {len(plain):,} words", found)
    scores = np.nan_to_num(ranking.scores[:, 0])
    quarters = [
        {"mean_score": scores[part].mean()} | truth.shares(rows[part], firsts[part])
        for part in np.array_split(np.argsort(scores), 4)
    ]
    show("First guesses by score, in quarters", quarters)


def speed(words: int) -> None:
    """A whole build, over two prompts a word through the same model as transformers runs it.

    The bare passes are timed on every tenth word.
    """
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    source, (name, prompts) = data("words/en-10k.npz"), built_in("eng")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["ARBORVEC_CACHE"] = cache
        arborvec.build({"cat": [1.0, 0], "kitten": [1.0, 1]}, guide="cloze")
        seconds = {}
        for run in ("empty cache", "full cache"):
            start = time.process_time()
            names = arborvec.build(source, limit=words, guide="cloze").names
            seconds[run] = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    tokenizer = AutoTokenizer.from_pretrained(name)
    network, start = AutoModelForMaskedLM.from_pretrained(name), time.process_time()
    texts = [
        tokenizer.mask_token.join(filled(p, word)) for p in prompts.nouns for word in names[::10]
    ]
    with torch.inference_mode():
        for span in spans(len(texts), 100):
            network(**tokenizer(texts[span], padding=True, return_tensors="pt"))
    bare = 10 * (time.process_time() - start)
    rows = [{"run": run, "seconds": s, "over_bare": s / bare} for run, s in seconds.items()]
    show(f"{words:,} words, with the model loaded. Peak memory: {peak:,} MB", rows)


def scale(spacy: Path) -> None:
    """Builds in which the answers about 1,000 words serve for all. The rest is as it is."""
    words, ask, rows = by_frequency(spacy / "en_core_web_lg"), MaskedModel.blanks, []
    name, prompts = built_in("eng")
    known = ask(MaskedModel(name), [filled(prompts.nouns[0], word) for word in words.names[:1000]])
    random = np.random.default_rng(0)
    MaskedModel.blanks = lambda _, asked: known[random.integers(len(known), size=len(asked))]
    for size in (1_000, 10_000, 100_000):
        start = time.process_time()
        arborvec.build(words.take(np.arange(size)), guide="cloze")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
        rows.append({"words": size, "seconds": time.process_time() - start, "peak_mb": peak})
    show("All but the masked model's passes", rows[1:])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("languages", nargs="*", default=["eng"])
    parser.add_argument("--spacy", type=Path)
    parser.add_argument("--guide", default="cloze", help="Or a .toml file of prompts.")
    parser.add_argument("--words", type=int, default=1500)
    parser.add_argument("--validation", dest="tune", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--scale", action="store_true")
    asked = parser.parse_args()
    if not asked.spacy and (asked.scale or set(asked.languages) != {"eng"}):
        parser.error("--scale, and languages other than English, need --spacy.")
    if asked.scale:
        scale(asked.spacy)
    elif asked.speed:
        speed(asked.words)
    else:
        for lang in asked.languages:
            accuracy(lang, asked)


if __name__ == "__main__":
    main()
