"""Models, shortlists and wording, with no database."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from support import PET_PARENTS, blob, families, parents_of, pets

import arborvec
from arborvec.loader.build.builder import Builder
from arborvec.loader.build.guided import guided_parents
from arborvec.loader.core import shape
from arborvec.loader.core.arrays import NOBODY
from arborvec.loader.core.decisions import Decision, Decisions
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.pairs import Pair
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.models import baselines
from arborvec.loader.models.guides import open_guide
from arborvec.loader.models.lstm import neighbourhood, scorer
from arborvec.loader.models.lstm.row_cache import RowCache
from arborvec.loader.models.lstm.training import fit_lstm_model
from arborvec.loader.models.model import PairScores, Scorer, named_columns
from arborvec.loader.models.model_file import load_model, save_model
from arborvec.loader.models.pairs.graph import TrainingGraph
from arborvec.loader.models.ranking import rank
from arborvec.loader.text.wording import ENDING, HEAD, LONGEST_HEAD, PART, Wording

OLD_MODEL = Path(__file__).parent / "fixtures" / "format1" / "phrases.safetensors"
FROZEN = np.load(OLD_MODEL.with_suffix(".npz"))
PHRASES = Terms(FROZEN["names"].tolist(), FROZEN["vectors"], counts=FROZEN["counts"])
ALL_PHRASES = np.arange(len(PHRASES))


def among_30000_more():
    filler = np.sin(np.arange(30_000 * 4.0).reshape(-1, 4) ** 2).astype(np.float32)
    return Terms(
        PHRASES.names + [f"w{n}" for n in range(len(filler))],
        np.vstack([PHRASES.vectors, filler]),
        counts=np.concatenate([PHRASES.counts, np.ones(len(filler))]),
    )


@pytest.fixture(scope="module")
def fitted():
    terms, pairs = families(groups=40, size=20)
    return fit_lstm_model([Pair(*pair) for pair in pairs[::2]], terms, networks=1, epochs=5), terms


def test_a_format_1_model_keeps_each_feature():
    model, children = load_model(OLD_MODEL).model, FROZEN["children"]
    features = model.scorer(PHRASES, "fra").features(children, FROZEN["candidates"][:, None])
    assert named_columns(features, model.features) == pytest.approx(FROZEN["features"], abs=1e-3)


def test_a_format_1_model_keeps_its_scores_and_its_tree(tmp_path):
    save_model(load_model(OLD_MODEL).model, tmp_path / "again.safetensors")
    for path in (OLD_MODEL, tmp_path / "again.safetensors"):
        ranking = rank(load_model(path).model.scorer(PHRASES, "eng"), ALL_PHRASES, top=15)
        assert ranking.scores == pytest.approx(FROZEN["direct"], abs=1e-4)
        assert np.array_equal(ranking.parents[:, :3], FROZEN["guesses"][:, :3])
    guided = guided_parents(open_guide(OLD_MODEL, PHRASES, "eng").rank(PHRASES), {})
    assert np.array_equal(guided, FROZEN["tree"])


def test_only_format_1_loses_hubness_in_a_large_vocabulary():
    old, terms = load_model(OLD_MODEL).model, among_30000_more()
    ranking = rank(old.scorer(terms, "eng"), ALL_PHRASES, top=3)
    assert ranking.scores == pytest.approx(FROZEN["direct_among_30000_more"], abs=1e-4)
    new = dataclasses.replace(old, format_1=False).scorer(terms, "eng")
    features = new.features(ALL_PHRASES, ALL_PHRASES[:, None] + 100)
    assert features["candidate_hubness"].std() > 0.05 < features["child_close_hubness"].std()


def test_a_file_names_its_kind_and_its_features(fitted, tmp_path):
    (model, terms), path = fitted, tmp_path / "m.safetensors"
    save_model(model, path)
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["arborvec"])
    assert header["kind"] == "lstm" and len(set(header["features"])) == 68
    arrays, rows = load_file(path), np.arange(50)

    def scores(**changes):
        save_file(arrays, path, {"arborvec": json.dumps(header | changes)})
        return rank(load_model(path).model.scorer(terms, "eng"), rows, top=3).scores

    # The same weights, for the features in another order.
    for name in ("mean", "spread", "linear.weight", "deep.0.weight"):
        arrays[f"reranker.{name}"] = arrays[f"reranker.{name}"][..., ::-1].copy()
    expected = rank(model.scorer(terms, "eng"), rows, top=3).scores
    assert scores(features=header["features"][::-1]) == pytest.approx(expected, abs=1e-3)
    with pytest.raises(arborvec.StateError, match="lacks: 'novel'"):
        scores(features=["novel", *header["features"][1:]])
    with pytest.raises(arborvec.StateError, match="of the kind 'forest'"):
        scores(kind="forest")


def test_a_pool_gives_the_first_guesses_of_every_pair(fitted, monkeypatch):
    model, terms = fitted
    rows = np.arange(len(terms))
    exact = rank(model.scorer(terms, "eng"), rows, top=1)
    monkeypatch.setattr(neighbourhood, "REACH", 100)
    monkeypatch.setattr(scorer, "_SAMPLED_TERMS", 100)
    monkeypatch.setattr(scorer, "_POOLED_CHILDREN", 32)
    pooled = model.scorer(terms, "eng")
    assert len(pooled.priors(pooled.batches(rows)[0], len(terms)).candidates) < len(terms) / 2
    found = rank(pooled, rows, top=1)
    assert np.mean(found.parents == exact.parents) > 0.97
    assert np.abs(found.scores - exact.scores).mean() < 0.02
    assert rank(pooled, rows[500:], allowed=500).parents.max() < 500


@given(st.lists(st.lists(st.integers(0, 19), max_size=9), max_size=8))
def test_the_row_cache_gives_what_was_asked(requests):
    cache = RowCache(lambda rows: rows[:, None] * np.ones(2), size=20, capacity=6)
    for rows in requests:
        assert cache[np.array(rows, int)][:, 1].tolist() == rows


def test_any_scorer_is_shortlisted_and_ranked():
    class Commonest(Scorer):
        shortlist_size = 3

        def score(self, children, candidates):
            return PairScores(self.terms.counts[candidates] / 100)

    terms = pets()
    ranking = rank(Commonest(terms), terms.rows(["poodle", "kitten"]), allowed=7, top=4)
    assert ranking.parents[:, :3].tolist() == [
        terms.rows(["animal", "dog", "hound"]).tolist(),
        terms.rows(["animal", "cat", "feline"]).tolist(),
    ]
    assert (ranking.parents[:, 3] == NOBODY).all() and ranking.scores[0, 1] == 0.9


@pytest.mark.parametrize(
    ("lang", "whole", "parts"),
    [
        (
            "eng",
            "physical organic chemistry",
            {"organic chemistry": LONGEST_HEAD, "chemistry": HEAD},
        ),
        ("eng", "history of biochemistry", {"history": LONGEST_HEAD, "biochemistry": PART}),
        ("eng", "biochemistry", {"chemistry": ENDING}),
        ("eng", "green apple", {"Apple": 0, "apple": LONGEST_HEAD}),
        ("fra", "chimie organique", {"chimie": LONGEST_HEAD, "organique": PART}),
        ("es", "zumos de naranja", {"zumo": LONGEST_HEAD, "naranja": PART}),
        ("deu", "Zubehör für Fahrräder", {"Zubehör": LONGEST_HEAD, "Fahrräder": PART}),
        ("cmn", "有机化学", {"化学": LONGEST_HEAD, "有机": PART}),
        ("rus", "aaa bbb", {"aaa": PART, "bbb": PART}),
    ],
)
def test_the_head_follows_the_language(lang, whole, parts):
    assert Wording([whole, *parts], lang).inside.toarray()[0, 1:].tolist() == [*parts.values()]


def test_the_wording_rules_alone():
    terms = Terms(["tea", "green", "green tea", "green salad"], np.eye(4))
    for weakest, last in ((LONGEST_HEAD, NOBODY), (PART, 1)):
        ranking = rank(baselines.WordingRules(terms, "eng", weakest), np.arange(4), top=1)
        assert ranking.parents.ravel().tolist() == [NOBODY, NOBODY, 0, last]


def test_names_that_differ_in_case_are_two_terms():
    terms = Terms(["Apple", "apple", "company", "Fruit"], np.eye(4))
    both = TrainingGraph.of([Pair("Apple", "company"), Pair("apple", "fruit")], terms)
    assert (both.hyponyms.tolist(), both.hypernyms.tolist()) == ([0, 1], [2, 3])
    one = TrainingGraph.of([Pair("apple", "fruit")], terms)
    assert one.has_hyponyms(["Apple", "apple"]).tolist() == [False, True]
    assert one.has_hyponyms(["Apple", "Pear"]).tolist() == [True, False]


@given(seed=st.integers(0, 10**6), size=st.integers(2, 30))
def test_any_ranking_gives_one_tree(seed, size):
    random = np.random.default_rng(seed)
    scores = [
        {int(up): random.random() for up in random.integers(size, size=3) if up != row}
        for row in range(size)
    ]
    parents = guided_parents(Ranking.of(scores, scores), {0: 1})
    assert parents[0] == 1 and (shape.depths(parents) > 0).all()


def test_a_guide_prefers_the_sense_that_suits_those_below():
    instrument, cord, string, *fiddles = range(6)
    direct = [{}, {}, {cord: 0.6, instrument: 0.5}] + [{string: 0.9}] * 3
    above = [{}, {}, direct[string]] + [{string: 0.9, instrument: 0.9}] * 3
    parents = guided_parents(Ranking.of(direct, above), {})
    assert parents[string] == instrument and (parents[fiddles] == string).all()


def test_a_rejected_parent_is_not_chosen():
    builder = Builder(pets(), TreeSettings(p=1, search="exact", parents=2))
    rejected = Decisions(dict.fromkeys(["kitten", "gone"], Decision(rejected=("cat",))))
    tree = builder.tree(rejected)
    assert parents_of(tree) == PET_PARENTS | {"kitten": "animal"}
    assert 2 not in tree.runner_ups.parents[tree.runner_ups.children == 5]
    scores = [{}] * 5 + [{2: 0.9, 1: 0.5}] + [{}] * 4
    guided = builder.tree(rejected, lambda _: Ranking.of(scores))
    assert guided.edges() == [("kitten", "dog")]


def test_a_full_root_is_warned_of(caplog):
    spread = blob(60, width=200)
    arborvec.build(spread, p=1)
    assert "hang from the root" not in caplog.text
    arborvec.build(dataclasses.replace(spread, vectors=spread.vectors + 5), p=1)
    assert "hang from the root" in caplog.text


def test_a_term_with_no_likely_parent_is_left_at_the_top():
    ranking = Ranking.of([{}, {0: 0.9}, {0: 0.05, 1: 0.04}])
    assert guided_parents(ranking, {}).tolist() == [-1, 0, 0]
    assert guided_parents(dataclasses.replace(ranking, least_score=0.1), {}).tolist() == [-1, 0, -1]
