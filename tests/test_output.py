import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import at_angles, parents_of, pets, save

import arborvec

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes and pipes")


@posix
def test_out_never_overwrites_an_input(tmp_path, write):
    vectors, known = save(pets(), tmp_path / "v.npz"), write("known.csv", "child,parent\ncat,dog\n")
    (tmp_path / "link.csv").symlink_to(vectors)
    before = vectors.read_bytes(), known.read_bytes()
    for out in (vectors, tmp_path / "link.csv", known):
        with pytest.raises(arborvec.InputError, match="overwrite the input"):
            arborvec.build(vectors, out, format="csv", known=known)
    assert (vectors.read_bytes(), known.read_bytes()) == before


def test_export_never_overwrites_the_trees_vectors(db, write):
    vectors = write("v.csv", "name,d0,d1\na,1,0\nb,0,1\n")
    arborvec.load(vectors, "t", db=db)
    with pytest.raises(arborvec.InputError, match="overwrite the input"):
        arborvec.export(vectors, db=db)


@posix
def test_out_follows_links_keeps_modes_and_feeds_pipes(tmp_path, write):
    real, link, twin, pipe = write("real.csv", "old"), *(tmp_path / f"{n}.csv" for n in "abc")
    real.chmod(0o600)
    link.symlink_to(real)
    arborvec.build(pets(), link)
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o600
    assert "kitten" in real.read_text()
    twin.hardlink_to(real)
    arborvec.build({"owl": [1, 0]}, twin)
    assert "owl" in real.read_text()
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_text)
        arborvec.build(pets(), pipe)
    assert "kitten" in received.result() and pipe.is_fifo()
    assert len(list(tmp_path.iterdir())) == 4


def test_threads_may_write_one_path(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        trees = list(pool.map(lambda _: arborvec.build(pets(), tmp_path / "t.csv"), range(12)))
    assert parents_of(arborvec.read_csv(tmp_path / "t.csv")) == parents_of(trees[0])


@pytest.mark.parametrize("counts", [(900, 80, 1e-307), (1e308, 1e308, 1)])
def test_counts_too_far_apart_give_no_cyclic_tree(tmp_path, counts):
    data = at_angles(
        {name: (10 * n, c) for n, (name, c) in enumerate(zip("abc", counts, strict=True))}
    )
    with pytest.raises(arborvec.InputError, match="too wide a range"):
        arborvec.build(data, tmp_path / "t.csv")
    assert not list(tmp_path.iterdir())
