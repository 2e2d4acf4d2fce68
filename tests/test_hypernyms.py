import dataclasses

import numpy as np
import pytest
import torch
from support import blob, cypher, families, lexicon_of, parents_of, save

import arborvec
from arborvec.evaluation.poster import models as poster
from arborvec.evaluation.poster.table import BLEND
from arborvec.loader.build.guided import guided_parents
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.guides import open_guide
from arborvec.loader.models.locations import wordnet_guide_path
from arborvec.loader.models.lstm.cell import CoupledLayer
from arborvec.loader.models.lstm.tree_scores import with_known_pairs
from arborvec.loader.models.lstm.wordnet import fit_wordnet_guide
from arborvec.loader.models.model_file import load_model
from arborvec.loader.models.pairs import splits
from arborvec.loader.models.pairs.graph import TrainingGraph, selector
from arborvec.loader.models.ranking import rank
from arborvec.loader.store.predictions import write_predictions
from arborvec.loader.store.records import TreeRecord, require
from arborvec.loader.store.wordnet import write_wordnet

DATA, PAIRS = families()
EDGES = (
    "MATCH (a)-[r:PREDICTED_HYPERNYM]->(b) RETURN r.model AS model, a.key AS a, b.key AS "
    "b, r.rank AS rank, r.score AS score ORDER BY model, a, rank"
)


@pytest.fixture
def trained(db):
    write_wordnet(
        db, lexicon_of({"top": None} | dict(PAIRS), {n: n for n in DATA.names}), partial=False
    )
    arborvec.load(DATA, "t", db=db)
    arborvec.train("m", networks=2, db=db)
    return db


def test_the_cell_has_one_coupled_gate():
    layer, x = CoupledLayer(3, 2), torch.randn(4, 3, generator=torch.Generator().manual_seed(0))
    hidden = cell = torch.zeros(4, 2)
    for output in layer([x, x, x]):
        f, o, c = (layer.from_input(x) + layer.from_hidden(hidden)).chunk(3, dim=1)
        cell = f.sigmoid() * cell + (1 - f.sigmoid()) * c.tanh()
        hidden = o.sigmoid() * cell.tanh()
        assert torch.allclose(output, hidden)


def test_train_predict_and_score(trained):
    result = arborvec.predict("m", top=5, db=trained)
    assert result["edges"] == 5 * len(DATA) == len(cypher(trained, EDGES))
    held = {
        row["n"]
        for row in cypher(trained, "MATCH (e:Entity) WHERE e.trained_in IS NULL RETURN e.name AS n")
    }
    assert held == splits.hold_out(DATA.names, 0.2, 0) | {"top", "(root)"}
    scores = arborvec.evaluate_hypernyms(db=trained)
    assert scores.one_hop.entities == len(held) - 2
    assert scores.one_hop.p_at_1 > 0.8 > 0.2 > scores.baselines["most_frequent"]["one_hop"].p_at_1
    assert scores.baselines["vote"]["one_hop"].p_at_1 > 0.7
    assert scores.to_pandas().loc["model", "one_hop_mrr"] == scores.one_hop.mrr
    with_gold = arborvec.evaluate_hypernyms(gold=PAIRS, db=trained)
    assert (with_gold.one_hop, with_gold.five_hop) == (scores.one_hop, scores.five_hop)
    with pytest.raises(arborvec.StateError, match="predictions of m"):
        arborvec.load(DATA, "t", db=trained)


def test_a_seed_repeats_and_predictions_are_replaced_whole(trained, tmp_path):
    arborvec.train(tmp_path / "twin.safetensors", pairs="wordnet", networks=2, db=trained)
    arborvec.predict("m", top=9, db=trained)
    for model in ("m", tmp_path / "twin.safetensors"):
        arborvec.predict(model, top=2, db=trained)
    edges = [list(row.values())[1:] for row in cypher(trained, EDGES)]
    assert len(edges) == 4 * len(DATA) and edges[: len(edges) // 2] == edges[len(edges) // 2 :]
    arborvec.predict("m", confidence=0.5, db=trained)
    assert min(row["score"] for row in cypher(trained, EDGES) if row["model"] == "m") >= 0.5
    arborvec.drop(model="m", db=trained)
    assert {row["model"] for row in cypher(trained, EDGES)} == {"twin"}
    assert cypher(trained, "MATCH (e) WHERE 'm' IN e.trained_in RETURN e") == []
    with pytest.raises(arborvec.StateError, match="no model 'm'"):
        arborvec.predict("m", db=trained)


def test_a_retrained_model_is_not_taken_for_the_old_one(trained):
    arborvec.predict("m", top=1, db=trained)
    noted = open_guide("m", DATA, "eng").identity
    assert open_guide("m", DATA, "eng", identity=noted).identity == noted
    arborvec.train("m", holdout=0, networks=1, epochs=1, db=trained)
    with pytest.raises(arborvec.StateError, match="changed since it predicted"):
        arborvec.evaluate_hypernyms("m", db=trained)
    with pytest.raises(arborvec.StateError, match="changed since it guided"):
        open_guide("m", DATA, "eng", identity=noted)


@pytest.mark.parametrize(
    ("options", "fair"),
    [
        ({}, True),
        ({"split": "term"}, False),
        ({"pairs": PAIRS}, False),
        ({"pairs": PAIRS, "split": "synset"}, True),
    ],
)
def test_a_split_by_synset_scores_no_word_with_a_synonym_in_training(db, options, fair):
    # Members come in twos that share a synset.
    synsets = {name: name for name in DATA.names} | {
        f"m{group}x{n + 1}": f"m{group}x{n}" for group in range(12) for n in range(0, 14, 2)
    }
    write_wordnet(db, lexicon_of({"top": None} | dict(PAIRS), synsets), partial=False)
    arborvec.load(DATA, "t", db=db)
    arborvec.train("m", networks=1, epochs=1, db=db, **options)
    graph, held = load_model("m").model.graph, splits.hold_out(DATA.names, 0.2, 0)
    in_training = {synsets[graph.terms.names[row]] for row in graph.children}
    assert in_training.isdisjoint(synsets[name] for name in held) == fair
    arborvec.predict("m", top=1, db=db)
    assert arborvec.evaluate_hypernyms(db=db).one_hop.entities == len(held - {"top"})


def test_rank_measures_worked_by_hand(loaded):
    keys = arborvec.read(db=loaded).keys
    guesses = np.full((10, 3), -1)
    guesses[keys.index("kitten")] = [keys.index(key) for key in ("animal", "dog", "cat")]
    trained = np.array([key != "kitten" for key in keys])
    write_predictions(
        loaded, require(loaded, TreeRecord, "pets"), "m", keys, trained, guesses, np.ones((10, 3))
    )
    one, five = loaded.read("evaluate/predictions", tree="pets", model="m")
    assert (one["entities"], one["p_at_1"], one["mrr"], one["map"]) == pytest.approx(
        (1, 0, 1 / 3, 1 / 3)
    )
    assert (five["p_at_1"], five["mrr"], five["map"]) == pytest.approx((1, 1, (1 + 2 / 3) / 3))


def test_a_guided_tree(trained):
    def share_right(tree):
        return np.mean([parents_of(tree)[child] == parent for child, parent in PAIRS])

    guided = arborvec.load(DATA, "guided", guide="m", known=[("m0x0", "hub5")], db=trained)
    assert share_right(guided) > 0.9 > 0.4 > share_right(arborvec.build(DATA))
    assert parents_of(guided)["m0x0"] == "hub5"
    assert load_model("m").model.senses.words["hub3"][0].synset == "hub3"
    assert (guided.parents > np.arange(len(guided))).any()
    assert arborvec.evaluate_paths("guided", db=trained).entities < len(DATA) / 4
    newcomer = {"new": DATA.vectors[DATA.names.index("m3x3")] + 0.05}
    assert arborvec.suggest(newcomer, "guided", db=trained)[0]["parent"] == "hub3"
    arborvec.add(newcomer, "guided", db=trained)
    assert arborvec.read("guided", db=trained).ancestors("new") == ["hub3", "top"]


def test_a_model_refuses_another_space_and_a_damaged_file(trained, write):
    other = dataclasses.replace(DATA, vectors=families(seed=1)[0].vectors)
    for data, cause in (
        (other, "other vectors"),
        (blob(30), "16 wide"),
        (blob(30, width=16), "no term"),
    ):
        with pytest.raises(arborvec.InputError, match=cause):
            arborvec.build(data, guide="m")
    with pytest.raises(arborvec.InputError, match="not an arborvec model"):
        load_model(write("x.safetensors", "junk"))


def test_training_on_own_pairs_with_exclusions_and_a_background(trained, caplog):
    pairs = [*PAIRS, ("unknown", "top")]
    arborvec.train(
        "own", pairs=pairs, exclude=["HUB1"], holdout=0, background="m", networks=1, db=trained
    )
    assert "1 of 193 pairs" in caplog.text
    model = load_model("own").model
    assert "hub1" not in model.graph.terms.names and len(model.ensembles) == 2
    with pytest.raises(arborvec.InputError, match="training needs 20"):
        arborvec.train("few", pairs=PAIRS[:5], db=trained)


def test_the_wordnet_guide_never_sees_an_excluded_term():
    data, pairs = families(groups=16, size=45)
    parents = {"top.n": None} | {
        f"{low}.n.01": f"{high}.n.01" for low, high in pairs if high != "top"
    }
    parents |= {f"hub{n}.n.01": "abstraction.n.06" if n % 2 else "top.n" for n in range(16)}
    lexicon = lexicon_of(
        parents | {"abstraction.n.06": "top.n"}, {n: f"{n}.n.01" for n in data.names[1:]}
    )
    lexicon.hypernyms[:] = [edge for edge in lexicon.hypernyms if edge.above != "top.n"]
    held = [name for name in data.names if name.startswith(("m3x", "hub3"))]
    model = fit_wordnet_guide(lexicon, data, [name.upper() + "s" for name in held], subtrees=6)
    assert not set(held) & set(model.graph.terms.names)
    assert model.senses.words.keys() == set(model.graph.terms.names)
    scorer = model.scorer(data.take(data.rows(held)), "eng")
    assert np.mean(rank(scorer, np.arange(1, len(held))).parents[:, 0] == 0) > 0.8


def test_a_path_keeps_to_one_sense():
    names = ["violin", "viola", "cello", "string", "cord", "instrument"]
    pairs = [Pair("string", "cord", weight=0.8), Pair("string", "instrument", 2, weight=0.2)]
    for fiddle in names[:3]:
        pairs += [Pair(fiddle, "string"), Pair(fiddle, "instrument", 3)]
    graph = TrainingGraph.of(pairs, Terms(names, np.eye(6, dtype=np.float32)))
    rows, no_guesses = np.arange(6), Ranking.of([{}] * 6)
    known = with_known_pairs(
        no_guesses, graph, rows, selector(rows, 6), selector(rows * 0 - 1, 6), 6
    )
    parents = guided_parents(known, {})
    assert [names[row] for row in parents[:4]] == ["string"] * 3 + ["instrument"]


def test_the_guides_cache_key():
    same = {wordnet_guide_path("e", "eng", terms) for terms in (["a", "B"], ["b", "a", "a"])}
    assert (
        len(same | {wordnet_guide_path("e", "eng", ["a"]), wordnet_guide_path("f", "eng", ["a"])})
        == 3
    )


def test_splits_and_negatives():
    pairs = [Pair(*pair) for pair in PAIRS]
    even = splits.balanced(pairs, 0)
    false = {pair[:2] for pair in even if not pair.true}
    assert len(false) == len(pairs) == len(even) / 2 and not false & set(PAIRS)
    assert len({(high, low) for low, high in false} & set(PAIRS)) >= len(pairs) / 3
    parts = [{term for pair in part for term in pair[:2]} for part in splits.split_by_term(even, 0)]
    assert all(parts) and sum(map(len, parts)) == len(set().union(*parts))


def test_the_threshold_is_the_most_accurate_cut():
    assert poster.best_threshold(np.array([1.0, 2, 3, 4, 5]), np.array([1, 1, 0, 1, 0], bool)) == (
        3,
        0.8,
    )


def test_the_posters_table(tmp_path, write):
    data, pairs = families(groups=60, size=10)
    lines = "".join(f"{low}\t{high}\n" for low, high in [*pairs, ("unknown", "top")])
    rows = arborvec.poster(
        [write("p.tsv", lines)], vectors=save(data, tmp_path / "v.npz"), epochs=3
    )
    assert [(row.split, row.model) for row in rows[:7:3]] == [
        ("random", "piecewise projection"),
        ("random", "4 layers, dropout"),
        ("random", BLEND),
    ]
    assert len(rows.to_pandas()) == 14 and rows[0].out_of_vocabulary == pytest.approx(1 / 661)
    assert all(row.test > 0.75 for row in rows[:7])


def test_terms_through_a_sentence_encoder(db, write, tmp_path):
    """The encoder is a small one made here, which needs no download."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import BoW

    SentenceTransformer(modules=[BoW(["tea", "green", "car", "fast", "mint"])]).save(
        str(tmp_path / "bow")
    )
    terms = write("terms.txt", "tea\t9\ncar\t8\ngreen tea\t2\nfast car\t1\n")
    tree = arborvec.load(terms, "terms", encoder=str(tmp_path / "bow"), p=1, db=db)
    assert tree.ancestors("fast car")[0] == "car"
    assert arborvec.suggest(["green mint tea"], db=db)[0]["parent"] == "green tea"
