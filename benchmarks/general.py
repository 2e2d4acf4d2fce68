"""Edge F1 of `--guide general` on flat lists, beside the plain tree and the head-word rule.

    python benchmarks/general.py                    SOC, MeSH, IAB and UAT
    python benchmarks/general.py --validation       the sets that settings are chosen on
    python benchmarks/general.py my-taxonomy.csv    any file that `import tree` reads

Each list is the shuffled names of a subtree of 40 to 450 terms, or of the whole taxonomy if that
is small. The shipped weights were fitted on none of the public sets that are scored here.
"""

import argparse
from pathlib import Path

import numpy as np
from common import show
from taxonomies import distinct, public_tree, subtrees

import arborvec
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.options import ANY_COLUMNS
from arborvec.loader.curation import taxonomy_files
from arborvec.loader.models.taxonomy import nodes
from arborvec.loader.text.encoder import default_encoder
from arborvec.loader.text.wording import LONGEST_HEAD, Wording

SETS = ("soc-2018", "mesh", "iab-content", "uat")
VALIDATION = ("schema-org", "expansion-environment", "expansion-science", "expansion-food")
LISTS = 12
LARGEST_WHOLE = 750
Edges = set[tuple[str, str]]


def lists_of(name: str, lang: str) -> list[Hierarchy]:
    is_file = Path(name).is_file()
    tree = (
        taxonomy_files.read_decided(name, ANY_COLUMNS, lang)
        if is_file
        else public_tree(name, False)
    )
    parts = [] if len(tree) <= LARGEST_WHOLE else subtrees(tree, 40, 450, LISTS)
    shuffled = (t.take(np.random.default_rng(0).permutation(len(t))) for t in parts or [tree])
    return [distinct(each) for each in shuffled]


def edges_by_method(names: list[str], encoder: str, lang: str, guide: str) -> dict[str, Edges]:
    heads = (Wording(names, lang).inside == LONGEST_HEAD).nonzero()
    options = {"encoder": encoder, "lang": lang}
    return {
        "head_word": {(names[child], names[head]) for child, head in zip(*heads, strict=True)},
        "plain": set(arborvec.build(names, search="exact", **options).edges()),
        "general": set(arborvec.build(names, guide=guide, **options).edges()),
    }


def f1(edges: Edges, true: Edges) -> float:
    return 2 * len(edges & true) / (len(edges) + len(true))


def edge_f1(gold: Hierarchy, encoder: str, lang: str, guide: str) -> dict[str, float]:
    true = {(gold.names[low], gold.names[high]) for low, high in nodes.graph_of(gold).edges}
    found = edges_by_method(gold.names, encoder, lang, guide)
    scores = {method: f1(edges, true) for method, edges in found.items()}
    return scores | {"general_at_top": 1 - len(found["general"]) / len(gold)}


def means(rows: list[dict], methods: list[str]) -> dict[str, float]:
    return {method: float(np.mean([row[method] for row in rows])) for method in methods}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("taxonomies", nargs="*", help="Files, or folders under taxonomies/.")
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--guide", default="general", help="Or general+cloze.")
    parser.add_argument("--encoder")
    parser.add_argument("--lang", default="eng")
    options = parser.parse_args()
    encoder, rows = options.encoder or default_encoder(options.lang).name, []
    for name in options.taxonomies or (VALIDATION if options.validation else SETS):
        lists = lists_of(name, options.lang)
        scores = [edge_f1(gold, encoder, options.lang, options.guide) for gold in lists]
        methods = list(scores[0])
        rows.append({"set": name, "lists": len(scores)} | means(scores, methods))
    show("Edge F1", [*rows, {"set": "mean", "lists": None} | means(rows, methods)])


if __name__ == "__main__":
    main()
