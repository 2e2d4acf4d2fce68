import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import PET_PARENTS, blob, parents_of, pets

import arborvec
from arborvec.loader.core import shape


def way_up(parents, row):
    path = [row]
    while path[-1] != -1:
        path.append(parents[path[-1]])
    return path


@given(seed=st.integers(0, 10**6), size=st.integers(1, 70))
def test_walks_agree_with_climbing(seed, size):
    random = np.random.default_rng(seed)
    order, parents = random.permutation(size), np.full(size, -1)
    for place in range(1, size):
        parents[order[place]] = random.choice([-1, *order[max(0, place - 5) : place]])
    paths = [way_up(parents, row) for row in range(size)]
    assert shape.depths(parents).tolist() == [len(path) - 1 for path in paths]
    assert shape.subtree_sizes(parents).tolist() == [
        sum(r in p for p in paths) for r in range(size)
    ]
    first, second = random.integers(size, size=(2, 100))
    expected = [
        next(up for up in paths[a] if up in paths[b]) for a, b in zip(first, second, strict=True)
    ]
    assert shape.LcaIndex(parents)(first, second).tolist() == expected


def test_a_long_chain_needs_no_recursion():
    parents = np.arange(-1, 49_999)
    assert shape.depths(parents)[-1] == 50_000
    assert shape.LcaIndex(parents)(np.array([49_999]), np.array([123])).tolist() == [123]


def test_ancestors_and_lcas_by_name():
    tree = arborvec.build(pets(), p=1)
    assert parents_of(tree) == PET_PARENTS
    assert tree.ancestors("gizmo") == ["kitten", "cat", "animal"]
    assert tree.lca(["gizmo", "hound", "cat"], ["feline", "rock", "dog"]) == ["cat", "dog", None]


def test_power_sources_and_their_defaults(write):
    words = write("w.txt", "zebra 1 0 0\nthe 0 1 0\nhouse 1 1 0\n")
    assert arborvec.build(words).power.tolist() == [3, 1.5, 1]
    assert arborvec.build(words, power="wordfreq").names == ["the", "house", "zebra"]
    assert arborvec.build(words, order="ascending").names == ["house", "the", "zebra"]
    counted = arborvec.build(words, counts=write("c.txt", "house 9\nzebra 4\n"))
    assert (counted.settings.power, counted.power.tolist()) == ("given", [9, 4, 0])
    assert arborvec.build(np.eye(3), names=list("abc")).settings.power == "hubness"


def test_pca_power_is_the_projection_and_the_tree_is_built_without_it():
    data = blob(200)
    vectors = data.vectors * np.arange(8, 0, -1) + 1
    centred = vectors - vectors.mean(axis=0)
    components = np.linalg.svd(centred, full_matrices=False)[2][:3]
    power = np.linalg.norm(vectors @ components.T, axis=1)
    tree = arborvec.build(vectors, names=data.names, power="pca", search="exact")
    rest, counts = (
        centred - vectors @ components.T @ components,
        dict(zip(data.names, power, strict=True)),
    )
    assert tree.power == pytest.approx(np.sort(power)[::-1], rel=1e-4)
    assert parents_of(tree) == parents_of(
        arborvec.build(rest, names=data.names, counts=counts, search="exact")
    )


def test_an_unsorted_file_with_zipf_power_gets_a_warning(caplog):
    sample = np.load(arborvec.sample_path())
    names, vectors = sample["names"][::20], sample["vectors"][::20]
    arborvec.build(vectors, names=names, power="zipf")
    assert "sorted" not in caplog.text
    arborvec.build(vectors, names=np.random.default_rng(0).permutation(names), power="zipf")
    assert "--power wordfreq" in caplog.text


def test_a_zero_vector_is_left_out_under_cosine_only(caplog):
    vectors = [[0, 0], [1, 0], [1, 1]]
    assert sorted(arborvec.build(vectors, names=list("zab")).names) == ["a", "b"]
    assert "'z'" in caplog.text
    assert len(arborvec.build(vectors, names=list("zab"), metric="l2")) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"p": 1.5}, "from 0 to 1"),
        ({"p": float("nan")}, "from 0 to 1"),
        ({"metric": "manhattan"}, "cosine, l2"),
        ({"counts": {"dog": -1}}, "not negative"),
        ({"counts": {"dog": float("inf")}}, "finite"),
        ({"power": "degree"}, "link graph"),
        ({"limit": 0}, "at least 1"),
        ({"guide": "wordnet"}, "needs --encoder"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(arborvec.InputError, match=cause):
        arborvec.build(pets(), **options)


def test_known_edges_are_kept_and_close_no_cycle(caplog):
    known = [("cat", "feline"), ("Dog", "animal"), ("feline", "cat"), ("unicorn", "animal")]
    tree = arborvec.build(pets(), p=1, known=known)
    assert tree.ancestors("cat") == ["feline", "animal"]
    assert tree.ancestors("dog") == ["animal"]
    assert "clash" in caplog.text and "unicorn" in caplog.text
