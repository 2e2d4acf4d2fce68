import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import blob

import arborvec
from arborvec.loader.build.builder import Builder
from arborvec.loader.core.arrays import unit
from arborvec.loader.core.cpu_features import SWITCH
from arborvec.loader.core.options import TreeSettings
from arborvec.loader.core.terms import Terms
from arborvec.loader.search import nearest, neighbours, processor, torch_sweep
from arborvec.loader.search.parents import decide_all, exact_parents


@pytest.fixture(params=["", "vnni", "avx2"], ids=["fastest", "avx2", "numpy"])
def kernel(request, monkeypatch):
    monkeypatch.setenv(SWITCH, request.param)


def naive_scores(vectors, power, p, metric):
    """For entities in insertion order: the score of each earlier one, and of the root last."""
    vectors = vectors.astype(np.float64)
    power = np.maximum(power / min(1, power[power > 0].min(initial=1)), 1)
    for i in range(1, len(vectors)):
        others = np.vstack([vectors[:i], vectors.mean(axis=0)])
        lengths = np.linalg.norm(others, axis=1) * np.linalg.norm(vectors[i])
        cosine = 1 - others @ vectors[i] / np.where(lengths > 1e-9, lengths, np.inf)
        d = cosine if metric == "cosine" else np.linalg.norm(others - vectors[i], axis=1)
        d[d < 1e-12] = 0
        ratio = np.divide(d.min(), d, out=np.ones(i + 1), where=d > 0)
        logs = np.log(np.append(power[:i], power[:i].mean()))
        yield p * ratio**2 + (1 - p) * (logs / logs.max() if logs.max() > 0 else 0)


def tree_of(vectors, power, **options):
    names = [str(n) for n in range(len(vectors))]
    embeddings = Terms(names, np.asarray(vectors, np.float32), counts=np.asarray(power, float))
    return arborvec.build(embeddings, **{"search": "exact", **options})


@given(
    seed=st.integers(0, 10**6),
    size=st.sampled_from([1, 2, 3, 20, 70, 200]),
    p=st.sampled_from([0, 0.3, 0.6, 1]),
    metric=st.sampled_from(["cosine", "l2"]),
    order=st.sampled_from(["descending", "random", "ascending"]),
    coarse=st.booleans(),
    parents=st.sampled_from([1, 3]),
)
def test_exact_search_finds_the_naive_best(seed, size, p, metric, order, coarse, parents):
    random = np.random.default_rng(seed)
    # Coarse data is full of duplicates, zero powers and ties.
    vectors = random.choice([-1, 1, 2], (size, 3)) if coarse else random.normal(size=(size, 5))
    power = random.integers(0, 4, size) / 2 if coarse else random.pareto(1, size)
    tree = tree_of(vectors, power, p=p, metric=metric, order=order, parents=parents)
    rows = [int(key) for key in tree.keys]
    assert tree.parents[0] == -1
    for i, scores in enumerate(
        naive_scores(vectors[rows].astype(np.float32), power[rows], p, metric), 1
    ):
        assert tree.parents[i] < i
        assert scores[tree.parents[i]] == pytest.approx(scores.max(), abs=1e-4)
        assert tree.score[i] == pytest.approx(scores.max(), abs=1e-4)
        others = np.sort(np.delete(scores, tree.parents[i]))[::-1][:parents]
        for score in tree.runner_ups.score[tree.runner_ups.children == i]:
            assert np.abs(others - score).min() < 1e-4


@pytest.mark.parametrize("metric", ["cosine", "l2"])
def test_exact_search_across_many_tiles(metric):
    data = blob(2300, width=12)
    tree = tree_of(data.vectors, data.counts, metric=metric)
    best = [s.argmax() for s in naive_scores(data.vectors, data.counts, 0.6, metric)]
    assert tree.parents[1:].tolist() == [-1 if b == i else b for i, b in enumerate(best, 1)]


@pytest.mark.parametrize("search", ["exact", "annoy", "cells"])
@pytest.mark.parametrize("metric", ["cosine", "l2"])
@pytest.mark.usefixtures("kernel")
def test_ties_go_to_the_earliest_and_the_root_loses_them(search, metric):
    tree = tree_of(np.tile([0.3, 0.7, 0.1], (1500, 1)), np.ones(1500), search=search, metric=metric)
    assert tree.parents.tolist() == [-1] + [0] * 1499


@pytest.mark.parametrize("search", ["exact", "annoy", "cells"])
@pytest.mark.parametrize("size", [1, 2])
def test_tiny_inputs_give_a_tree(search, size):
    tree = arborvec.build(np.eye(size), names=["a", "b"][:size], search=search)
    assert tree.parents[0] == -1 and (tree.depth > 0).all()


def test_a_zero_mean_is_at_cosine_distance_one():
    tree = tree_of([[1, 0], [-1, 0]], [2, 1], p=1)
    assert tree.parents.tolist() == [-1, -1]
    assert tree.distance.tolist() == [1, 1]


def test_one_search_serves_a_sweep_of_p():
    data, ps = blob(600), [0.0, 0.4, 1.0]
    for p, swept in zip(ps, Builder(data, TreeSettings(search="exact")).sweep(ps), strict=True):
        assert swept.parents.tolist() == arborvec.build(data, p=p, search="exact").parents.tolist()


@pytest.mark.parametrize("search", ["annoy", "cells"])
@pytest.mark.usefixtures("kernel")
def test_approximate_search_on_the_sample(search):
    exact = arborvec.build(arborvec.sample_path(), search="exact")
    found = arborvec.build(arborvec.sample_path(), search=search, seed=3)
    share = np.mean(found.parents == exact.parents)
    assert share >= 0.98
    assert found.agreement == pytest.approx(share, abs=0.02)
    again = arborvec.build(arborvec.sample_path(), search=search, seed=3)
    assert again.parents.tolist() == found.parents.tolist()


@pytest.mark.parametrize("search", ["annoy", "cells"])
@pytest.mark.parametrize("metric", ["cosine", "l2"])
@pytest.mark.usefixtures("kernel")
def test_effort_buys_agreement(search, metric, caplog):
    data = blob(4000, width=40)
    low = arborvec.build(data, search=search, metric=metric, p=1, effort=0.03)
    assert "Raise --effort" in caplog.text
    assert (
        low.agreement
        < 0.85
        < 0.99
        < arborvec.build(data, search=search, metric=metric, p=1, effort=4).agreement
    )


@pytest.mark.parametrize("width", [3, 16, 50, 1536])
@pytest.mark.usefixtures("kernel")
def test_the_kernels_products_are_exact_also_where_16_bits_would_overflow(width):
    if not processor.byte_instructions():
        pytest.skip("the kernel does not run here")
    from arborvec.loader.search.quantised import Groups

    # Rows that are alike or opposed, with no small number in them, have the largest products.
    random, rows = np.random.default_rng(0), np.arange(70)
    points = random.uniform(0.7, 1, (70, width)) * random.choice([-1, 1], (70, 1))
    groups = Groups(points, [rows], np.zeros(width))
    codes, scales = groups.encode(points, rows)
    rounded = codes[:, :width] * scales["step"][:, None].astype(float)
    assert (np.abs(rounded - points) <= 0.501 * scales["step"][:, None]).all()
    wanted = ((rounded[:, None] - rounded) ** 2).sum(axis=2) / 2
    assert groups.gaps(points, rows) == pytest.approx(wanted, abs=1e-5 * width)

    # With 90 as its largest number and the others small, a row is its own codes.
    points = random.integers(-4, 5, (70, width)).astype(float)
    points[:, 0] = 90
    gaps = Groups(points, [rows], np.zeros(width)).gaps(points, rows)
    assert np.array_equal(gaps, ((points[:, None] - points) ** 2).sum(axis=2) / 2)


@given(
    seed=st.integers(0, 10**6),
    size=st.sampled_from([3, 17, 300, 700]),
    width=st.sampled_from([2, 5, 33, 130]),
    p=st.sampled_from([0.3, 0.6, 1]),
    metric=st.sampled_from(["cosine", "l2"]),
    scale=st.sampled_from([1e-6, 1, 1e6]),
    search=st.sampled_from(["annoy", "cells"]),
)
def test_a_search_of_every_cell_scores_as_exact_search(seed, size, width, p, metric, scale, search):
    random = np.random.default_rng(seed)
    vectors, power = scale * (3 + random.normal(size=(size, width))), random.pareto(1, size)
    exact, found = (
        tree_of(vectors, power, p=p, metric=metric, **options)
        for options in ({}, {"search": search, "effort": 50})
    )
    assert np.mean(np.isclose(found.score, exact.score, atol=1e-3)) >= 0.98


@pytest.mark.parametrize("low", [False, True], ids=["float32", "bfloat16"])
@pytest.mark.parametrize("metric", ["cosine", "l2"])
def test_the_torch_pass_keeps_the_result_exact(low, metric):
    problem, rows = (
        Builder(blob(2500, width=24), TreeSettings(metric=metric)).problem,
        np.arange(2500),
    )
    probes = torch_sweep.probes(problem, rows, torch.device("cpu"), low)
    found = decide_all(problem, probes, [0.6], 2)[0]
    assert found.parents.tolist() == exact_parents(problem, rows, 0.6, 2).parents.tolist()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_missing_gpu_is_named():
    with pytest.raises(arborvec.InputError, match="--device cpu"):
        arborvec.build(blob(5), search="exact", device="cuda")


def test_hubness_counts_neighbours(monkeypatch):
    points = unit(blob(900).vectors)
    cosines = points @ points.T - 9 * np.eye(900)
    expected = 1 + np.bincount(np.argsort(-cosines)[:, :50].ravel(), minlength=900)
    assert np.abs(neighbours.hubness(points, 50, 0) - expected).sum() <= 4
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 10)
    assert np.abs(neighbours.hubness(points, 50, 0) - expected).sum() <= 4
    monkeypatch.setattr(nearest, "REACH", 300)
    monkeypatch.setattr(nearest, "_FIRST_LOOK", 50)
    from_half = neighbours.hubness(points, 50, 0)
    assert from_half.sum() == expected.sum() and np.corrcoef(from_half, expected)[0, 1] > 0.8


def test_nearest_points_are_found_in_order_among_heaps_of_duplicates(monkeypatch):
    monkeypatch.setattr(nearest, "_FIRST_LOOK", 20)
    monkeypatch.setattr(nearest, "_LARGEST_CELL", 64)
    points = unit(blob(1500).vectors)
    points[:400] = points[0]
    rows = np.arange(len(points))
    exact, in_cells = (
        nearest.NearestIndex(points, exact=flag).search(points, 8, rows) for flag in (True, False)
    )
    cosines = points @ points.T - 9 * np.eye(len(points))
    for found in (exact, in_cells):
        assert found.closeness == pytest.approx(-np.sort(-cosines)[:, :8], abs=1e-5)
        assert found.closeness == pytest.approx(cosines[rows[:, None], found.rows], abs=1e-5)
        assert all(len(set(row)) == 8 for row in found.rows.tolist())


@pytest.mark.parametrize("size", [30, 1603])
def test_the_nearest_to_some_rows_are_those_of_a_full_sort(size):
    points = np.random.default_rng(0).normal(size=(size, 4)).astype(np.float32)
    rows = np.arange(0, size, 3)
    distances = np.linalg.norm(points[rows, None] - points, axis=2)
    found = np.take_along_axis(distances, neighbours.nearest_to(points, rows, 20), axis=1)
    assert np.allclose(np.sort(found), np.sort(distances)[:, 1:21], atol=1e-4)
