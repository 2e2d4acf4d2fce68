import os
import signal
import subprocess
import time

import pytest
from faults import NAMES, Scenario, kill_at_random
from support import (
    blob,
    content,
    cypher,
    error_of,
    families,
    lexicon_of,
    parents_in,
    parents_of,
    pets,
    run,
    save,
    snapshot,
    start,
)

import arborvec
from arborvec.cypher.database import DISK_RESERVE, Database
from arborvec.loader.store import access
from arborvec.loader.store.wordnet import write_wordnet


@pytest.mark.parametrize("name", [*NAMES, "rebuild", "migrate"])
def test_killing_the_loader(name, tmp_path):
    assert kill_at_random(Scenario(name, tmp_path), ["loader"], seed=0).total() == 1


def test_killing_the_server(tmp_path):
    assert kill_at_random(Scenario("replace", tmp_path), ["server"], seed=1).total() == 1


def test_a_replacement_cut_off_after_each_of_its_writes(db, monkeypatch):
    old, new, write, seen = blob(6), blob(5, seed=1), Database.write, []
    states = [parents_of(arborvec.build(data)) for data in (old, new)]
    for allowed in range(100):
        arborvec.load(old, "t", db=db)
        budget = iter(range(allowed))

        def dying_write(*arguments, budget=budget, **parameters):
            if next(budget, None) is None:
                raise arborvec.DatabaseError("cut off")
            return write(*arguments, **parameters)

        with monkeypatch.context() as patch:
            patch.setattr(Database, "write", dying_write)
            try:
                arborvec.load(new, "t", db=db)
                break
            except arborvec.DatabaseError:
                pass
        seen.append(states.index(parents_of(arborvec.read("t", db=db))))
    assert seen == sorted(seen) and set(seen) == {0, 1}
    left = "MATCH (n) WHERE NOT n:Change|ChangePart|VectorBlock|ArborvecWriter RETURN count(n) AS n"
    assert cypher(db, left) == [{"n": 7}]


def test_an_unfinished_tree_is_marked_and_refused(loaded):
    cypher(loaded, "MATCH (t:Tree) SET t.state = 'unfinished'")
    assert arborvec.trees(db=loaded)[0]["state"] == "unfinished"
    for command in (arborvec.evaluate_edges, arborvec.read, arborvec.clusters, arborvec.show):
        with pytest.raises(arborvec.StateError, match="unfinished"):
            command(db=loaded)


def test_a_reader_that_is_overtaken_says_so(loaded):
    with pytest.raises(arborvec.StateError, match="meanwhile"), access.reading(loaded, "pets"):
        arborvec.load(blob(3), "pets", db=loaded)


def test_two_loads_at_once_take_turns(db, tmp_path):
    inputs = [blob(2000, seed) for seed in (1, 2)]
    with access.writing(db, "testing"):
        loads = [
            start("-q", "load", save(data, tmp_path / f"{n}.npz"), "--tree", "t")
            for n, data in enumerate(inputs)
        ]
        assert all(
            "Waiting for another arborvec command" in load.stderr.readline() for load in loads
        )
    assert [load.wait(120) for load in loads] == [0, 0]
    assert parents_in(db, "t") in [parents_of(arborvec.build(data)) for data in inputs]
    assert len(cypher(db, "MATCH (t:Tree) RETURN t")) == 1


def test_ctrl_c_takes_a_write_back(loaded, tmp_path):
    before = content(loaded, "pets")
    process = start(
        "load", save(blob(60_000), tmp_path / "v.npz"), "--tree", "pets", "--search", "cells"
    )
    while not cypher(loaded, "MATCH (e:Entity {tree: 'pets', key: 'e0-0'}) RETURN e"):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in error_of(subprocess.CompletedProcess([], 130, *process.communicate()))
    assert process.returncode == 130 and content(loaded, "pets") == before


def test_ctrl_c_in_the_middle_of_an_add_is_one_line(loaded, tmp_path):
    before = snapshot(loaded)
    process = start("add", save(blob(15_000, width=2), tmp_path / "v.npz"))
    writing = (
        "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery CONTAINS 'SET node +=' RETURN 1"
    )
    while len(cypher(loaded, writing)) < 2:
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in error_of(subprocess.CompletedProcess([], 130, *process.communicate()))
    assert process.returncode == 130 and snapshot(loaded) == before


def test_ctrl_c_ends_a_long_query(db):
    process = start(
        "query", "UNWIND range(1, 100000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"
    )
    running = (
        "SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery STARTS WITH 'UNWIND' RETURN 1"
    )
    while not cypher(db, running):
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    try:
        assert "Interrupted" in process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert cypher(db, running) == []


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if (
        os.name != "posix"
        or subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=500m", "tmpfs", folder], capture_output=True
        ).returncode
    ):
        pytest.skip("mounting a small file system takes root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk(small_disk, tmp_path):
    env, big = (
        {"ARBORVEC_HOME": str(small_disk)},
        save(blob(30_000, width=64), tmp_path / "big.npz"),
    )
    out, ballast = small_disk / "tree.csv", small_disk / "ballast"
    try:
        assert run("load", save(pets(), tmp_path / "v.npz"), "--tree", "t", env=env).returncode == 0
        out.write_text("the old file")
        free = os.statvfs(small_disk)
        ballast.write_bytes(bytes(free.f_bavail * free.f_frsize - 500_000))
        assert "No space left" in error_of(
            run("build", big, "--out", out, "--search", "cells", env=env)
        )
        assert out.read_text() == "the old file" and len(list(small_disk.iterdir())) == 3
        # There is room to start the write, and not to finish it.
        os.truncate(ballast, ballast.stat().st_size - DISK_RESERVE - 2_000_000)
        load = ("load", big, "--tree", "t", "--search", "cells")
        assert "disk is nearly full" in error_of(run(*load, env=env))
        assert "kitten" in run("show", "cat", "--tree", "t", env=env).stdout
        with ballast.open("ab") as stream:
            stream.write(bytes(DISK_RESERVE // 2))
        assert run("drop", "t", env=env).returncode == 0
        ballast.unlink()
        assert run(*load, env=env).returncode == 0
    finally:
        arborvec.LocalServer(small_disk).stop()


def test_the_users_own_nodes_outlast_every_command(db, tmp_path, write):
    data, pairs = families()
    cypher(
        db,
        """UNWIND [1, 2] AS twin
        CREATE (e:Entity {tree: 't', key: 'hub1', name: 'hub1'}),
          (e)-[:PARENT]->(:Entity:Root {tree: 't', key: ''}),
          (e)-[:MATCHES]->(:Word {lang: 'eng', name: 'hub1'})-[:SENSE]->(:Synset {name: 'hub1'}),
          (p:Page {graph: 'g', id: 'hub1', title: 'hub1'})-[:LINKS_TO]->(p),
          (e)-[:PREDICTED_HYPERNYM {model: 'm'}]->(e),
          (:Tree {name: 't'}), (:VectorBlock {tree: 't'})""",
    )
    before = snapshot(db)
    write_wordnet(
        db, lexicon_of({"top": None} | dict(pairs), {n: n for n in data.names}), partial=False
    )
    arborvec.import_links(write("l.txt", "hub1 top\n"), "g", db=db)
    arborvec.load(data, "t", db=db)
    assert arborvec.evaluate_edges(db=db).entities == len(data)
    arborvec.train("m", networks=1, epochs=1, db=db)
    for _ in range(2):
        arborvec.predict("m", db=db)
    arborvec.add({"new": data.vectors[3] + 1}, db=db)
    arborvec.move("hub1", "", db=db)
    arborvec.clusters(db=db)
    assert len(arborvec.query("ancestors", name="hub1", db=db)) == 1
    arborvec.import_tree(arborvec.export(tmp_path / "t.csv", db=db), "t", replace=True, db=db)
    arborvec.load(data, "t", replace=True, db=db)
    assert cypher(db, "MATCH ({arborvec: true})--(n) WHERE n.arborvec IS NULL RETURN n") == []
    arborvec.drop(model="m", db=db)
    arborvec.drop(graph="g", db=db)
    arborvec.drop("t", db=db)
    assert snapshot(db, "n.arborvec IS NULL") == before
