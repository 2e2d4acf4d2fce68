"""The ranker that learns from a taxonomy, on vectors of the test's own. No encoder, no database."""

import logging
from dataclasses import replace

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import families

import arborvec
from arborvec.errors import InputError
from arborvec.evaluation import placement
from arborvec.loader.core.decisions import Decision, Decisions
from arborvec.loader.core.options import ANY_COLUMNS
from arborvec.loader.core.terms import Terms
from arborvec.loader.curation import taxonomy_files
from arborvec.loader.models.listwise import Cases, Network
from arborvec.loader.placement import cache, ranker
from arborvec.loader.placement.learnt import LearntPlacer, learns


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def fits(monkeypatch):
    """Gains an entry each time that a ranker learns."""
    calls, learn = [], ranker.learn
    monkeypatch.setattr(ranker, "learn", lambda *given: calls.append(1) or learn(*given))
    return calls


def table_of(terms, parents):
    return pandas.DataFrame(
        {
            "name": terms.names,
            "parent": [parents.get(name, "") for name in terms.names],
            "vector": terms.vectors.tolist(),
        }
    )


def split(groups=12, size=15, width=16):
    """A taxonomy as a table, one newcomer for each family, and everyone's true parent.

    The names give nothing away, and a family's nearest node is a sibling and not its parent.
    """
    terms, pairs = families(groups=groups, size=size, width=width)
    letters = np.random.default_rng(0).choice(list("bcdfghklmnpqrtvwxz"), (len(terms), 8))
    names = dict(zip(terms.names, map("".join, letters), strict=True))
    new = [row for row, name in enumerate(terms.names) if name.endswith("x0")]
    terms = Terms(list(names.values()), terms.vectors)
    parents = {names[child]: names[parent] for child, parent in pairs}
    rest = terms.take([row for row in range(len(terms)) if row not in new])
    return table_of(rest, parents), terms.take(new), parents


def tree_of(table):
    return taxonomy_files.read_alone(table, ANY_COLUMNS, None, None)


def firsts(rows):
    return {row["name"]: row for row in rows if row["rank"] == 1}


@pytest.mark.parametrize(("groups", "size", "width"), [(4, 5, 16), (12, 15, 16), (4, 5, 1100)])
def test_a_newcomer_joins_its_family_in_small_and_large_taxonomies(groups, size, width, fits):
    table, new, parents = split(groups, size, width)
    found = firsts(arborvec.suggest(new, taxonomy=table))
    assert {name: row["parent"] for name, row in found.items()} == {
        name: parents[name] for name in new.names
    }
    # The shipped weights carry a taxonomy that is too small to learn from.
    assert len(fits) == (groups > 4)


def test_a_suggestion_has_its_path_and_names_its_siblings():
    table, new, parents = split()
    row = arborvec.suggest(new, taxonomy=table, top=1)[0]
    assert row["path"] == f"{parents[row['parent']]} > {row['parent']}"
    siblings = row["reason"].split('"')[1::2]
    assert len(siblings) == 3 and {parents[name] for name in siblings} == {row["parent"]}


def test_one_that_fits_nowhere_scores_low():
    table, new, _ = split(width=64)
    stranger = {"stranger": np.random.default_rng(9).normal(size=64)}
    assert min(row["score"] for row in firsts(arborvec.suggest(new, taxonomy=table)).values()) > 0.7
    assert arborvec.suggest(stranger, taxonomy=table)[0]["score"] < 0.3


@settings(max_examples=25)
@given(st.data())
def test_any_small_forest_gets_probabilities_and_never_a_rejected_parent(data):
    size = data.draw(st.integers(2, 12))
    ups = [data.draw(st.integers(0 if row == 1 else -1, row - 1)) for row in range(size)]
    vectors = np.random.default_rng(data.draw(st.integers(0, 9))).integers(1, 3, (size + 1, 4))
    names = [f"n{row}" for row in range(size)]
    parents = {name: names[up] for name, up in zip(names, ups, strict=True) if up >= 0}
    tree = tree_of(table_of(Terms(names, vectors[1:] * 1.0), parents))
    rejected = data.draw(st.sets(st.sampled_from(tree.keys)))
    new = Terms([data.draw(st.sampled_from(["new", "N1", "?", "猫"]))], vectors[:1] * 1.0)
    (found,) = LearntPlacer(tree).propose(
        new, 20, Decisions({new.keys[0]: Decision(rejected=tuple(rejected))})
    )
    assert sorted(found.parents) == (sorted(set(tree.keys) - rejected) or [""])
    assert found.scores == sorted(found.scores, reverse=True)
    assert found.scores[-1] >= 0 and sum(found.scores) <= 1.0001


def test_what_was_learnt_is_kept_until_the_decisions_have_changed_enough(fits):
    table, new, _ = split()
    first = arborvec.suggest(new, taxonomy=table)
    assert arborvec.suggest(new, taxonomy=table) == first
    table.loc[20:22, "parent"] = table.name[5]
    arborvec.suggest(new, taxonomy=table.sample(frac=1, random_state=0))
    assert len(fits) == 1
    table.loc[20:70, "parent"] = table.name[5]
    arborvec.suggest(new, taxonomy=table)
    assert len(fits) == 2


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch, fits, caplog):
    table, new, _ = split()
    first = arborvec.suggest(new, taxonomy=table)
    (kept,) = tmp_path.glob(f"cache/rankers.format{cache.FORMAT}/*")
    kept.write_bytes(b"damaged")
    assert arborvec.suggest(new, taxonomy=table) == first and len(fits) == 2
    monkeypatch.setenv("ARBORVEC_CACHE", str(kept))
    with caplog.at_level(logging.WARNING):
        assert arborvec.suggest(new, taxonomy=table) == first
    assert "ARBORVEC_CACHE" in caplog.text


def test_a_placer_follows_a_change_without_learning_again(fits):
    table, new, parents = split(groups=30, size=6)
    placer, hub = LearntPlacer(tree_of(table), cached=False).ready(), parents[new.names[0]]
    other = table.name[2]
    assert other != hub
    changed = tree_of(table[table.name != hub].replace({"parent": {hub: other}}))
    (found,) = placer.with_tree(changed).propose(new.take([0]), 1)
    assert changed.names[changed.row(found.parents[0])] == other and len(fits) == 1


def test_an_alias_or_a_definition_points_to_the_parent():
    vector = [1.0, 0.0]
    table = pandas.DataFrame(
        {
            "name": ["stock", "hardware", "crockery", "lighting"],
            "parent": ["", "stock", "stock", "stock"],
            "aliases": ["[]", "[]", '["dishes"]', "[]"],
            "vector": [vector] * 4,
        }
    )
    new = pandas.DataFrame(
        {
            "name": ["soup dishes", "sconce"],
            "definition": ["", "lighting that is fixed to a wall"],
            "vector": [vector] * 2,
        }
    )
    scores = {(r["name"], r["parent"]): r for r in arborvec.suggest(new, taxonomy=table)}
    for name, parent in (("soup dishes", "crockery"), ("sconce", "lighting")):
        assert scores[name, parent]["score"] > 1.5 * scores[name, "hardware"]["score"]
    assert "definition mentions" in scores["sconce", "lighting"]["reason"]


def test_another_spelling_of_a_node_is_flagged_and_goes_beside_it():
    table, new, parents = split()
    twin = table.name[40]
    rows = arborvec.suggest({twin.upper() + "S": table.vector[40]}, taxonomy=table)
    assert rows[0]["duplicate"].endswith(twin) and rows[0]["parent"] == parents[twin]
    assert not any(row["duplicate"] for row in arborvec.suggest(new, taxonomy=table))


def test_duplicates_within_a_tree_leave_out_names_that_repeat_on_purpose():
    paths = ["Cats > Toys", "Dogs > Toys", "Dogs > Dog beds", "Dogs > Dog-Bed", "Dogs > Size 1"]
    tree = taxonomy_files.read_decided([*paths, "Dogs > Size 2"], ANY_COLUMNS, None)
    table = tree.to_pandas()[["key", "name", "parent_key"]]
    tree = tree_of(table.assign(vector=np.eye(len(table)).tolist()))
    pairs = [
        {tree.names[tree.row(k)] for k in (d.key, d.other)}
        for d in LearntPlacer(tree).duplicates(9)
    ]
    assert pairs == [{"Dog beds", "Dog-Bed"}]


def test_evaluation_beats_the_nearest_node_and_finds_the_misplaced_one():
    table, _, parents = split()
    stray = table.name[20]
    table.loc[20, "parent"] = table.name[9]
    scores = arborvec.evaluate_placement(taxonomy=table, hidden=30, misplaced=2)
    assert scores.hidden == 30 and scores.first_guess > 0.9
    assert scores.first_guess <= scores.mrr <= 1 and scores.first_guess <= scores.wu_palmer
    assert scores.baselines["nearest node"].first_guess < 0.1
    assert scores.baselines["neighbours' vote"].first_guess > 0.9
    coverage = [row.coverage for row in scores.confidence]
    assert coverage == sorted(coverage, reverse=True)
    assert scores.misplaced[0]["name"] == stray
    assert scores.misplaced[0]["suggested_path"].endswith(parents[stray])


def test_evaluation_cannot_see_the_hidden_leaves():
    """With parents dealt at random, anything much above chance would be a leak."""
    table, new, _ = split()
    table.loc[13:, "parent"] = np.random.default_rng(0).permutation(table.parent[13:])
    arborvec.suggest(new, taxonomy=table)
    assert arborvec.evaluate_placement(taxonomy=table, hidden=66, misplaced=0).first_guess < 0.25


def test_the_measures_of_known_outcomes():
    right = np.zeros((4, placement.RANKS), bool)
    right[0, 0] = right[1, 1] = right[2, 9] = True
    outcome = placement.Outcome(right, np.array([0.9, 0.75, 0.2, 0.1]), np.array([1, 0.5, 0.5, 0]))
    doubtful = outcome._replace(score=-outcome.score)
    scores = placement.scores_of([{placement.RANKER: outcome, "other": doubtful}], 10)
    measures = scores.first_guess, scores.top_five, scores.mrr, scores.wu_palmer
    assert measures == pytest.approx((0.25, 0.5, 0.4, 0.5))
    assert placement.Coverage(0.7, 0.5, 0.5, {"other": 0.0}) in scores.confidence


def test_the_gradient_is_that_of_the_loss():
    random = np.random.default_rng(0)
    right, real = np.eye(4, dtype=bool)[[0, 1, 3]], np.tile(np.arange(4) < 3, (3, 1))
    cases = Cases(random.normal(size=(3, 4, 5)).astype(np.float32), right & real, real)
    network = Network.untrained(cases, units=6)

    def loss(network):
        chances = network.probabilities(cases.features.astype(float), real)
        return -np.log([chances[0, 0], chances[1, 1], 1 - chances[2].sum()]).mean()

    gradients = network.gradients(cases, np.ones((3, 1, 6), np.float32))
    for name, slope in zip(("hidden", "bias", "out"), gradients, strict=True):
        step = 1e-6 * random.normal(size=slope.shape)
        moved = replace(network, **{name: getattr(network, name) + step})
        assert loss(moved) - loss(network) == pytest.approx((slope * step).sum(), rel=0.15)


@pytest.mark.parametrize(
    ("entities", "decided", "categories", "expected"),
    [
        (20, 20, 20, True),
        (5_000, 300, 0, True),
        (600, 0, 40, True),
        (30, 3, 0, False),
        (10_000, 8, 1, False),
    ],
)
def test_a_plain_tree_with_a_few_pins_does_not_learn(entities, decided, categories, expected):
    assert learns(entities, decided, categories) == expected


def test_mistakes_are_named(tmp_path):
    table, new, _ = split(4, 5)
    for message, arguments in {
        "not both": {"tree": "shop"},
        "top is 0": {"top": 0},
        "No format fits": {"out": tmp_path / "out.doc"},
    }.items():
        with pytest.raises(InputError, match=message):
            arborvec.suggest(new, taxonomy=table, **arguments)
    with pytest.raises(InputError, match="2 wide"):
        arborvec.suggest({"x": [1, 2]}, taxonomy=table)
    with pytest.raises(InputError, match="too few to hide"):
        arborvec.evaluate_placement(taxonomy=table[:5])
