"""Edge F1 on the test lists of Chain-of-Layer (Zeng et al. 2024), from the shuffled terms alone.

    python benchmarks/chain_of_layer.py [dblp] [semeval_sci] [wiki] [wordnet] [--guide NAME]

The paper's systems are told each list's root, and these are not. The shipped weights of
`--guide general` have seen WordNet, from which the last set comes.
"""

import argparse
import csv
from collections import defaultdict

import numpy as np
from common import ENCODER, data, show
from general import Edges, edges_by_method, f1, means

SETS = ("dblp", "semeval_sci", "wiki", "wordnet")


def lists_of(name: str) -> list[Edges]:
    lists = defaultdict(set)
    with data(f"chain-of-layer/{name}.tsv").open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            lists[row["list"]].add((row["child"], row["parent"]))
    return list(lists.values())


def edge_f1(true: Edges, guide: str) -> dict[str, float]:
    terms = sorted({term for edge in true for term in edge})
    names = [terms[row] for row in np.random.default_rng(0).permutation(len(terms))]
    found = edges_by_method(names, ENCODER, "eng", guide)
    return {method: f1(edges, true) for method, edges in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--guide", default="general", help="Or general+cloze.")
    asked, rows = parser.parse_args(), []
    for name in asked.sets:
        scores = [edge_f1(true, asked.guide) for true in lists_of(name)]
        rows.append({"set": name, "lists": len(scores)} | means(scores, list(scores[0])))
    show("Edge F1, the mean over each set's lists", rows)


if __name__ == "__main__":
    main()
