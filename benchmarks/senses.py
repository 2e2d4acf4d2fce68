"""Whether a guided tree's paths keep to one chain of WordNet's senses: `senses.py MODEL`.

MODEL is one that `arborvec train` made on en-10k, such as `hypernyms.py --keep` saves. It guides
one tree with its senses, and one with only its pairs of words. `--paths 100` prints some to read.
"""

import argparse
from dataclasses import replace

import numpy as np
from common import data, show
from word_truth import WordTruth, rows_to_score

from arborvec.loader.build.builder import Builder
from arborvec.loader.build.guided import guided_parents
from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.models.model_file import load_model
from arborvec.loader.models.ranking import rank_for_tree
from arborvec.loader.readers.vectors import read_embeddings
from arborvec.loader.text.stems import stem_numbers
from arborvec.loader.text.wordnet import read_wordnet


def path_from(row: int, parents: Ints, edges: int) -> list[int]:
    path = [row]
    while len(path) <= edges and parents[path[-1]] >= 0:
        path.append(int(parents[path[-1]]))
    return path


def measures(truth: WordTruth, rows: Ints, parents: Ints, stems: Ints) -> dict[str, float]:
    paths = [path for row in rows.tolist() if len(path := path_from(row, parents, 3)) == 4]
    forms = (parents[rows] >= 0) & (stems[rows] == stems[parents[rows]])
    chains = sum(map(truth.is_one_chain, paths))
    found = {"words": len(rows), "paths": len(paths), "one_chain": chains / max(1, len(paths))}
    return found | truth.shares(rows, parents[rows]) | {"same_stem": forms.mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--paths", type=int, default=0)
    parser.add_argument("--validation", action="store_true")
    asked = parser.parse_args()
    model = load_model(asked.model).model
    terms = Builder(read_embeddings(data("words/en-10k.npz")), TreeSettings()).terms
    names, everyone = terms.names, np.arange(len(terms))
    truth, stems = WordTruth(names, read_wordnet()), stem_numbers(names, "eng")
    rows = rows_to_score(names, asked.validation)
    groups = {
        "all": rows,
        "trained": rows[model.graph.has_hyponyms(names)[rows]],
        "held out": rows[~model.trained_on(names)[rows]],
    }
    trees = {
        name: guided_parents(rank_for_tree(each.scorer(terms, "eng"), everyone), {})
        for name, each in {"pairs": replace(model, senses=None), "senses": model}.items()
    }
    found = [
        {"among": group, "tree": name} | measures(truth, among, parents, stems)
        for group, among in groups.items()
        for name, parents in trees.items()
    ]
    show("Paths of three edges, and parents", found)
    for row in np.random.default_rng(0).permutation(rows)[: asked.paths].tolist():
        paths = (" > ".join(names[at] for at in path_from(row, t, 3)) for t in trees.values())
        print("{:60}{}".format(*paths))


if __name__ == "__main__":
    main()
