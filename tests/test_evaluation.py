import csv
import itertools
import sys

import numpy as np
import pytest
from support import at_angles, cypher, parents_in, pets, snapshot

import arborvec
from arborvec.evaluation import lca
from arborvec.evaluation.truth import Shares, choose_truth
from arborvec.loader.build.link_graph import LinkGraph, deepwalk
from arborvec.loader.build.skipgram import huffman_codes
from arborvec.loader.core.arrays import unit
from arborvec.loader.store.records import TreeRecord, require

LINKS = "cat animal\nanimal cat\npoodle dog\ndog hound\nkitten animal\nfeline animal\n"


def test_edge_measures_on_a_tree_worked_by_hand(loaded):
    scores = arborvec.evaluate_edges(db=loaded)
    # True: cat (two hops), poodle, kitten, toy poodle. Reversed: feline. Synonym: hound.
    assert Shares.of(vars(scores)) == Shares(7, *map(pytest.approx, np.array([4, 1, 5, 3, 1]) / 7))
    assert (scores.entities, scores.root_edges, scores.unknown_entities) == (10, 2, 1)
    assert scores.constant_parent == "animal"
    constant = scores.baselines["constant"]
    assert (constant.directed, constant.one_hop) == pytest.approx((7 / 8, 3 / 8))
    assert scores.baselines["random"].edges == 9


def test_paths(loaded):
    scores = arborvec.evaluate_paths(db=loaded)
    steps = scores.steps
    assert scores.to_pandas().loc["grandparent", "directed"] == 0.75
    # kitten > animal, feline > animal and toy poodle > dog hold; rock > poodle does not.
    assert (steps["grandparent"].edges, steps["grandparent"].directed) == (4, 0.75)


def test_runners_up_leave_the_tree_alone_and_raise_recall(loaded):
    before = parents_in(loaded, "pets")
    arborvec.load(pets(), "pets", p=1, parents=3, db=loaded)
    assert parents_in(loaded, "pets") == before
    best, several = arborvec.evaluate_edges(db=loaded).several_parents
    assert best.recall == pytest.approx(4 / 15)
    assert several.recall > best.recall and several.children_hit > best.children_hit


def test_lca_verdicts_stored_and_in_memory(loaded):
    truth = choose_truth(loaded, require(loaded, TreeRecord, "pets"))
    pairs = [("hound", "toy_poodle"), ("kitten", "feline"), ("cat", "dog"), ("rock", "dog")]
    for tree in (None, arborvec.read(db=loaded)):
        verdicts = [
            (v["lca"], v["synsets"], v["strict"], v["relaxed"])
            for v in lca.judge_pairs(truth, pairs, tree)
        ]
        assert verdicts == [
            ("dog", ["dog"], True, True),
            ("cat", ["feline"], False, True),
            ("", ["animal"], False, False),
            ("dog", [], False, False),
        ]
    scores = lca.score_lca(truth, pairs)
    assert (scores.pairs, scores.no_truth, scores.strict, scores.relaxed) == (3, 1, 1 / 3, 2 / 3)
    assert scores.to_pandas()["relaxed"].to_dict() == pytest.approx(
        {"tree": 2 / 3, "constant": 1, "random": (3 + 2 + 1) / 30}
    )
    assert [len(found) for found in scores.examples.values()] == [1, 1, 1]
    sampled = arborvec.evaluate_lca(pairs=50, db=loaded)
    assert sampled.pairs + sampled.no_truth == 50


def test_several_trees_and_batches_give_the_verdicts_of_one(loaded, monkeypatch):
    truth = choose_truth(loaded, require(loaded, TreeRecord, "pets"))
    trees = [arborvec.read(db=loaded), arborvec.build(pets(), p=0, search="exact")]
    pairs = list(itertools.permutations(truth.known, 2))
    alone = [lca.score_lca(truth, pairs), lca.score_lca(truth, pairs, trees[1])]
    monkeypatch.setattr(lca, "_BATCH", 25)
    assert lca.score_lca_of_each(truth, pairs, trees) == alone and alone[0] != alone[1]
    lists = [trees[1].edges(), [("gizmo", "cat")], trees[0].edges()]
    assert truth.shares_of_each(lists) == [truth.shares(edges) for edges in lists]
    assert [shares.edges for shares in truth.shares_of_each(lists)][1:] == [0, 7]


def test_gold_pairs_need_no_database():
    gold = [("cat", "feline"), ("feline", "animal"), ("kitten", "cat"), ("yak", "animal")]
    scores = arborvec.evaluate_edges(arborvec.build(pets(), p=1), gold=gold)
    assert scores.f1["edge"] == pytest.approx({"precision": 1 / 8, "recall": 1 / 4, "f1": 2 / 12})
    assert scores.f1["ancestor"] == pytest.approx(
        {"precision": 4 / 15, "recall": 4 / 7, "f1": 8 / 22}
    )
    assert (scores.edges, scores.directed, scores.unknown_entities) == (3, 2 / 3, 6)


def test_links_as_the_truth(loaded, write):
    path = write("links.txt", LINKS)
    arborvec.import_links(path, "wiki", db=loaded)
    before = snapshot(loaded)
    arborvec.import_links(path, "wiki", db=loaded)
    assert snapshot(loaded) == before
    assert arborvec.evaluate_edges(db=loaded).against == "wordnet"
    scores = arborvec.evaluate_edges(against="wiki", db=loaded)
    assert Shares.of(vars(scores)) == Shares(5, *map(pytest.approx, (0.4, 0.4, 0.6)), None, None)
    assert scores.constant_parent == "animal"
    cypher(loaded, "MATCH (p:Page {id: 'cat'}) CREATE (:Note)-[:ABOUT]->(p)")
    with pytest.raises(arborvec.StateError, match="--replace"):
        arborvec.import_links(write("other.txt", "a b\n"), "wiki", db=loaded)
    arborvec.drop(graph="wiki", db=loaded)
    assert cypher(loaded, "MATCH (n:Page|LinkGraph) RETURN n") == []


def test_a_tree_from_a_link_graph(db, write):
    links = [f"{hub}{n} {hub}\n{hub}{n} {hub}{(n + 1) % 30}" for hub in "ab" for n in range(30)]
    arborvec.import_links(write("l.txt", "\n".join([*links, "a b"])), "stars", db=db)
    tree = arborvec.load(None, "stars", graph="stars", p=0.2, db=db)
    assert (tree.settings.power, tree.names[:2], tree.power[0]) == ("degree", ["a", "b"], 31)
    assert arborvec.evaluate_edges(db=db).directed > 0.7
    again = arborvec.load(None, "stars", graph="stars", p=0.2, db=db)
    assert np.array_equal(again.distance, tree.distance)
    own = arborvec.load(
        np.eye(3), "own", names=["a3", "b", "zz"], graph="stars", power="in-degree", db=db
    )
    assert (own.names, own.power.tolist()) == (["b", "a3"], [31, 1])


def test_deepwalk_gives_each_page_its_own_vector(monkeypatch):
    # It has no build for the newest Pythons.
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    cliques = [range(3, 9), range(12, 18)]
    links = np.array([(a, b) for pages in cliques for a in pages for b in pages if a < b])
    ids = list(map(str, range(20)))
    points = unit(deepwalk(LinkGraph(ids, ids, links), seed=0))
    assert np.flatnonzero(points.any(axis=1)).tolist() == [*cliques[0], *cliques[1]]
    for pages in cliques:
        assert sorted(np.argsort(-points @ points[pages[0]])[:6]) == list(pages)


@pytest.mark.parametrize("pages", [2, 150])
def test_deepwalk_stays_stable_where_every_walk_passes_one_hub(pages):
    ids = list(map(str, range(pages)))
    star = LinkGraph(ids, ids, np.array([(page, 0) for page in range(1, pages)]))
    assert 0 < np.abs(deepwalk(star, seed=0)).max() < 3


def test_huffman_codes_are_shortest_for_the_commonest():
    paths, turns = huffman_codes(np.array([1, 8, 2, 4]))
    assert np.abs(turns).sum(axis=1).tolist() == [3, 1, 3, 2]
    assert paths.tolist() == [[0, 1, 2], [2, 3, 3], [0, 1, 2], [1, 2, 3]]
    assert turns[0, 0] == -turns[2, 0]


def test_graph_powers():
    graph = LinkGraph(list("abc"), list("abc"), np.array([[0, 1], [1, 0], [2, 1]]))
    assert graph.power("degree").tolist() == [1, 2, 1]
    assert graph.power("in-degree").tolist() == [1, 2, 0]
    assert graph.power("pagerank") == pytest.approx([0.4635, 0.4865, 0.05], abs=1e-3)


def test_clusters_cut_long_edges_and_are_stored(loaded):
    found = arborvec.clusters(length=0.03, db=loaded)
    assert {c["cluster"]: c["size"] for c in found} == {"dog": 4, "cat": 4, "animal": 1, "rock": 1}
    assert cypher(loaded, "MATCH (e:Entity {name: 'gizmo'}) RETURN e.cluster AS c") == [
        {"c": "cat"}
    ]
    assert len(arborvec.clusters(percentile=100, db=loaded)) == 2


@pytest.mark.parametrize("against", ["wordnet", "wiki"])
def test_the_report_is_one_page_with_its_numbers(loaded, tmp_path, write, against):
    arborvec.import_links(write("links.txt", LINKS), "wiki", db=loaded)
    arborvec.add(at_angles({"<b>bold": (21, 1)}), db=loaded)
    before = snapshot(loaded)
    page, table = arborvec.report(tmp_path / "r.html", against=against, db=loaded)
    assert snapshot(loaded) == before
    text = page.read_text("utf-8")
    assert text.count("<figure>") == 7 and "<b>bold" not in text and "&lt;b&gt;bold" in text
    assert 'src="http' not in text and 'href="http' not in text
    with table.open() as stream:
        numbers = {
            (r["section"], r["x"], r["measure"]): float(r["value"]) for r in csv.DictReader(stream)
        }
    directed = arborvec.evaluate_edges(against=against, db=loaded).directed
    assert numbers["edges", "tree", "directed"] == directed
    assert {
        "p",
        "order",
        "power_source",
        "edge_length_percentile",
        "power_percentile",
        "ranks",
        "frequency",
    } < {key[0] for key in numbers}
