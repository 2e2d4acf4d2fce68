import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from relay import Relay
from support import PET_PARENTS, blob, cypher, parents_in, parents_of, pets

import arborvec
from arborvec.api import in_memory
from arborvec.loader.store import access, journal, records
from arborvec.loader.store.records import TreeRecord


def once_before(monkeypatch, owner, name, event):
    original, pending = getattr(owner, name), [event]

    def wrapper(*arguments, **options):
        if pending:
            pending.pop()()
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, wrapper)


def test_a_writer_that_lost_the_lock_does_not_delete_the_tree(loaded, monkeypatch):
    new, seen = blob(30), []
    with Relay() as relay, relay.connect() as far:

        def second_writer():
            relay.drop_all()
            arborvec.load(blob(5), "other", db=loaded)
            seen.append(parents_in(loaded, "pets"))

        once_before(monkeypatch, journal, "commit", second_writer)
        built = arborvec.load(new, "pets", db=far)
    assert seen == [PET_PARENTS]
    assert parents_in(loaded, "pets") == parents_of(built) and len(parents_in(loaded, "other")) == 5
    assert [entry["number"] for entry in arborvec.history("pets", db=loaded)] == [2, 1]


def test_a_writer_that_lost_the_lock_can_write_nothing_more(loaded):
    with Relay() as relay, relay.connect() as far, access.writing(far, "testing") as writer:
        relay.drop_all()
        with access.writing(loaded, "taking over"):
            pass
        with pytest.raises(arborvec.DatabaseError, match="another took over"):
            records.require(writer, TreeRecord, "pets").save(writer, records.State.DROPPING)
    assert arborvec.trees(db=loaded)[0]["state"] == "ready"


def test_an_update_that_matches_no_record_is_an_error(loaded):
    record = records.require(loaded, TreeRecord, "pets")
    record.save(loaded)
    with pytest.raises(arborvec.StateError, match="changed or removed"):
        record.save(loaded)


def test_the_lock_outlasts_a_relay_that_drops_idle_connections(db):
    with Relay(idle_seconds=2) as relay, relay.connect() as far, access.writing(far, "testing"):
        time.sleep(2.5)
        assert relay.dropped
        assert db.write("lock/busy", tag="arborvec_lock", database=None) == [{"task": "testing"}]


def test_a_connection_dropped_during_the_build_does_not_cost_it(db, monkeypatch):
    with Relay() as relay, relay.connect() as far:
        once_before(monkeypatch, in_memory, "compute", relay.drop_all)
        arborvec.load(pets(), "pets", p=1, db=far)
    assert parents_in(db, "pets") == PET_PARENTS


def test_adds_side_by_side_all_succeed(db):
    arborvec.load(blob(50), "t", db=db)
    with ThreadPoolExecutor(3) as pool:
        done = list(pool.map(lambda seed: arborvec.add(blob(1, seed), db=db), (1, 2, 3)))
    assert [each["added"] for each in done] == [1, 1, 1] and len(parents_in(db, "t")) == 53


def test_a_failed_index_of_the_users_stops_no_load(db):
    cypher(db, "CREATE (:Huge {text: $long})", long="x" * 20_000)
    cypher(db, "CREATE INDEX theirs FOR (n:Huge) ON (n.text)")
    try:
        while cypher(db, "SHOW INDEXES WHERE name = 'theirs'")[0]["state"] != "FAILED":
            time.sleep(0.05)
        cypher(db, "DROP INDEX arborvec_removed IF EXISTS")
        assert len(arborvec.load(pets(), "pets", db=db)) == 10
    finally:
        cypher(db, "DROP INDEX theirs")


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_wrong_port_or_scheme_is_named(db, scheme):
    status = arborvec.LocalServer().status()
    with socket.create_server(("127.0.0.1", 0)) as wants_tls:

        def hang_up():
            with wants_tls.accept()[0] as client:
                client.recv(20)

        threading.Thread(target=hang_up, daemon=True).start()
        for uri, cause in (
            (f"{scheme}://{urlsplit(status.browser).netloc}", "an HTTP port"),
            (f"{scheme}+s://{urlsplit(status.uri).netloc}", "does not answer in TLS"),
            (f"{scheme}://127.0.0.1:{wants_tls.getsockname()[1]}", "If it requires TLS"),
        ):
            with pytest.raises(arborvec.DatabaseError, match=cause):
                arborvec.connect(uri, "neo4j", "unused")


def test_a_returned_relationship_keeps_its_properties(loaded):
    asked = "MATCH (a {key: 'hound'})-[r:PARENT]->(b) RETURN a, b, r, {all: [r]} AS nested"
    (row,) = arborvec.query(asked, db=loaded)
    child, kind, parent, properties = row["r"]
    assert (child["name"], kind, parent["name"]) == ("hound", "PARENT", "dog")
    assert properties["score"] == pytest.approx(1) and row["nested"] == {"all": [row["r"]]}
