"""How to weigh the masked model's answers in `--guide general+cloze`, on the validation lists."""

from dataclasses import replace
from itertools import product

import numpy as np
from common import show
from general import VALIDATION, f1, lists_of

from arborvec.loader.build.guided import guided_parents
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.cloze import ClozeModel
from arborvec.loader.models.guides import find_model
from arborvec.loader.models.ranking import rank_for_tree
from arborvec.loader.models.taxonomy import nodes

CLOZE = ClozeModel.built_in("eng")


def main() -> None:
    """Each term's chances are shared out anew, by the answers less a part of the usual answer."""
    model, rows = find_model("general", None, "eng").model, []
    settings = [(0, 0), *product((0.1, 0.2, 0.4), (0, 0.5, 1))]
    for name in VALIDATION:
        scores = []
        for gold in lists_of(name, "eng"):
            terms, everyone = (
                Terms(gold.names, model.encoder.encode(gold.names)),
                np.arange(len(gold)),
            )
            ranking = rank_for_tree(model.scorer(terms, "eng"), everyone)
            own, in_any = CLOZE.scorer(terms, "eng").answers(everyone, ranking.parents)
            true, found = set(map(tuple, nodes.graph_of(gold).edges.tolist())), []
            for weight, usual in settings:
                logits = weight * (own - usual * in_any)
                blended = ranking.scores * np.exp(logits)
                blended *= (np.nansum(ranking.scores, 1) / np.nansum(blended, 1))[:, None]
                parents = guided_parents(replace(ranking, scores=blended), {})
                found.append(f1({(n, up) for n, up in enumerate(parents) if up >= 0}, true))
            scores.append(found)
        rows.append(np.mean(scores, axis=0))
    table = [
        {"weight": weight, "less usual": usual, "mean": found.mean()}
        | dict(zip(VALIDATION, found, strict=True))
        for (weight, usual), found in zip(settings, np.transpose(rows), strict=True)
    ]
    show("Edge F1", table)


if __name__ == "__main__":
    main()
