"""How soon and how well a tree answers: `answers.py [start] [search] [index] [quality]`."""

import itertools
import statistics
import sys
import time
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path

import numpy as np
from common import ENCODER, command, data, scratch_home, show, synthetic, timed

import arborvec
from arborvec.loader.core.terms import Terms
from arborvec.loader.text.encoder import default_encoder
from arborvec.loader.text.trigrams import TrigramIndex

WIDTH = 384
# Numbers that make each text one that no earlier run has cached.
serial = itertools.count(int(time.time()) * 1000 % 10**9)


def names_of(taxonomy: str) -> list[str]:
    lines = data(f"taxonomies/{taxonomy}/terms.tsv").read_text("utf-8").splitlines()[1:]
    return list(dict.fromkeys(line.split("\t")[1] for line in lines))


def in_turns(base: Callable[[], float], other: Callable[[], float], runs: int) -> dict:
    """The median seconds of each, after two runs to warm up. In turns, both meet the same load."""
    pairs = [(base(), other()) for _ in range(runs + 2)][2:]
    first, second = map(statistics.median, zip(*pairs, strict=True))
    return {"base_s": first, "seconds": second, "ratio": second / first}


def start(db: arborvec.Database, home: Path) -> None:
    """The whole `suggest` command for one new term, over the same once the term is cached."""

    def suggest(tree: str, number: int) -> float:
        (home / "new.txt").write_text(f"espresso machine {number}\n")
        done = command("suggest", home / "new.txt", "--tree", tree)
        assert not done["error"], done
        return done["seconds"]

    rows = []
    for lang in ("eng", "deu"):
        arborvec.import_tree(
            arborvec.sample_path().with_name("taxonomy.txt"), lang, lang=lang, db=db
        )
        times = in_turns(lambda t=lang: suggest(t, -1), lambda t=lang: suggest(t, next(serial)), 7)
        rows.append({"encoder": default_encoder(lang).name, **times})
    show("suggest for a new term, over a cached one", rows)


def search(db: arborvec.Database, home: Path) -> None:
    """Synthetic vectors, with names made from Shopify's so that their wording is real."""
    words, random = names_of("shopify-en"), np.random.default_rng(0)
    pairs = random.integers(len(words), size=(110_000, 2))
    names = list(dict.fromkeys(f"{words[a]} {words[b].split()[-1]}" for a, b in pairs))
    for tree, size in (("small", 1000), ("large", 100_000)):
        arborvec.load(synthetic(size, WIDTH, names), tree, search="cells", db=db)
    first = timed(arborvec.search, "kettle", "large", encoder=ENCODER, db=db)[1]

    def after_an_edit(tree: str) -> float:
        arborvec.rename(arborvec.Key(names[5]), f"name {next(serial)}", tree, db=db)
        return text(tree, "steel kettles")

    def text(tree: str, asked: str) -> float:
        return timed(arborvec.search, asked, tree, encoder=ENCODER, db=db)[1]

    cases = {
        "a new text": lambda tree: text(tree, f"{random.choice(words)} {next(serial)}"),
        "a cached text": lambda tree: text(tree, "steel kettles"),
        "a vector": lambda tree: timed(arborvec.search, random.normal(size=WIDTH), tree, db=db)[1],
        "right after an edit": after_an_edit,
    }
    rows = [
        {"query": name, **in_turns(lambda c=case: c("small"), lambda c=case: c("large"), 25)}
        for name, case in cases.items()
    ]
    show(f"A warm search of 100,000 over one of 1,000. The first took {first:.1f} s", rows)


def index(db: arborvec.Database, home: Path) -> None:
    """Edits with their undo, on 10,000 of Shopify's names with and without an index."""
    names = names_of("shopify-en")[:10_000]
    terms = Terms(names, default_encoder("eng").encode(names), encoder=default_encoder("eng"))
    for tree in ("plain", "indexed"):
        built, loading = timed(arborvec.load, terms, tree, db=db)
    indexing, random = timed(arborvec.index, "indexed", db=db)[1], np.random.default_rng(0)
    edits = {
        "move": lambda tree, a, b: arborvec.move(a, b, tree, db=db),
        "rename": lambda tree, a, b: arborvec.rename(a, f"name {next(serial)}", tree, db=db),
        "merge": lambda tree, a, b: arborvec.merge(a, b, tree, db=db),
        "remove": lambda tree, a, b: arborvec.remove(a, tree, db=db),
        "category": lambda tree, a, b: arborvec.category(f"new {next(serial)}", a, tree, db=db),
    }

    def seconds(edit: Callable, tree: str) -> float:
        # The earlier of two entities cannot lie under the later.
        high, low = np.sort(random.choice(len(built), 2, replace=False))
        spent = timed(edit, tree, built.keys[low], built.keys[high])[1]
        return spent + timed(arborvec.undo, tree, db=db)[1]

    rows = [
        {"edit": name}
        | in_turns(lambda e=edit: seconds(e, "plain"), lambda e=edit: seconds(e, "indexed"), 21)
        for name, edit in edits.items()
    ]
    show(f"An indexed tree over a plain one. load: {loading:.1f} s, index: {indexing:.1f} s", rows)


def quality(db: arborvec.Database, home: Path) -> None:
    """UAT's aliases as queries, in a copy of UAT that has none."""
    whole = arborvec.import_tree(data("taxonomies/uat/raw/UAT.rdf"), "uat", db=db)
    table = whole.to_pandas()[["name", "key", "parent_key", "definition"]]
    table.to_csv(home / "bare.csv", index=False)
    names = arborvec.import_tree(home / "bare.csv", "bare", db=db).names
    taken = {name.lower() for name in names}
    pairs = [
        (alias, name)
        for name, aliases in zip(whole.names, whole.aliases, strict=True)
        for alias in aliases
        if alias.lower() not in taken
    ]
    pairs = [pairs[row] for row in np.random.default_rng(0).permutation(len(pairs))[:500]]
    encoder, trigrams = default_encoder("eng"), TrigramIndex(names)
    by_lower = {name.lower(): name for name in names}

    def searched(asked: object) -> list[str]:
        return [row["name"] for row in arborvec.search(asked, "bare", db=db)]

    def containing(text: str) -> list[str]:
        found = [each for each in by_lower if text.lower() in each or each in text.lower()]
        return [by_lower[each] for each in sorted(found, key=lambda n: abs(len(n) - len(text)))]

    methods = {
        "search": searched,
        "meaning alone": lambda text: searched(encoder.encode([text])[0]),
        "wording alone": lambda text: [names[n] for n in (-trigrams.similarities(text)).argsort()],
        "difflib": lambda text: [
            by_lower[n] for n in get_close_matches(text.lower(), by_lower, 10, 0.4)
        ],
        "substring": containing,
    }
    rows = []
    for name, method in methods.items():
        found = [(method(alias), wanted) for alias, wanted in pairs]
        hits = {f"top_{n}": np.mean([want in got[:n] for got, want in found]) for n in (1, 10)}
        rows.append({"method": name, **hits})
    show(f"{len(pairs)} held-out aliases, among {len(names):,} concepts", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, search, index, quality)}
    with scratch_home() as folder, arborvec.connect() as connection:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](connection, folder)
