"""Which doubts about a node's parent are shown."""

from types import SimpleNamespace

import numpy as np

from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms
from arborvec.loader.placement import misplaced
from arborvec.loader.placement.learnt import Misplaced


def test_only_likely_doubts_that_can_all_be_followed_are_shown(monkeypatch):
    names = ["food", "herbs", "spices", "mint", "nuts", "salt"]
    tree = Hierarchy(Terms.without_vectors(names), np.array([-1, 0, 0, 1, 0, 0]))
    chances = {
        ("spices", "herbs"): 0.8,
        ("herbs", "spices"): 0.9,
        ("nuts", "mint"): 0.85,
        ("mint", "nuts"): 0.7,
        ("salt", "spices"): 0.4,
    }
    doubts = [
        SimpleNamespace(found=Misplaced(key, "food", 0, better, 1, ""), chance=chance)
        for (key, better), chance in chances.items()
    ]
    monkeypatch.setattr(misplaced, "doubts", lambda ranker: doubts)
    shown = misplaced.misplaced(SimpleNamespace(tree=tree), 10)
    assert [(each.key, each.suggested) for each in shown] == [("herbs", "spices"), ("nuts", "mint")]
