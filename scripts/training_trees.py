"""The taxonomies that the shipped weights are fitted on, read as the benchmarks read them."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))

from taxonomies import distinct, names_only, only, public_tree, rows_of, shuffled_tree, subtrees

from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.text.wordnet import read_wordnet

__all__ = ["distinct", "names_only", "only", "public_tree", "subtrees", "wordnet_nouns"]

# The benchmark's food and science sets come from WordNet, so the weights must not see them.
_LEFT_OUT = {"food.n.01", "food.n.02", "knowledge_domain.n.01"}
_TESTED = ("expansion-environment", "expansion-science", "expansion-food")


def wordnet_nouns() -> Hierarchy:
    """Each synset under its first hypernym, named by its first word. Instances are left out."""
    lexicon = read_wordnet()
    tested = {row["child"].lower() for name in _TESTED for row in rows_of(name, "test.tsv")}
    instances = {edge.below for edge in lexicon.hypernyms if edge.instance}
    terms = {}
    for synset in lexicon.synsets:
        name = synset.name.rsplit(".", 2)[0].replace("_", " ")
        wanted = synset.pos == "n" and name not in tested and synset.name not in instances
        if wanted and not _LEFT_OUT & {synset.name, *lexicon.above(synset.name, 20)}:
            terms[synset.name] = name, synset.gloss
    edges = sorted(
        (child, min(lexicon.parents[child])) for child in terms if child in lexicon.parents
    )
    return shuffled_tree(dict(sorted(terms.items())), [edge for edge in edges if edge[1] in terms])
