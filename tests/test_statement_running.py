"""Retries, the plans of statements on the user's nodes, and values that JSON lacks."""

import json

import neo4j
import pytest
from relay import Relay
from support import cypher, run

import arborvec
from arborvec.cypher.database import Transaction
from arborvec.cypher.failures import plain_errors
from arborvec.cypher.statements import statement
from arborvec.loader.store import records


def once_after_a_statement(monkeypatch, event):
    original, pending = Transaction.run, [event]

    def wrapper(*arguments, **options):
        rows = original(*arguments, **options)
        if pending:
            pending.pop()(lambda: original(*arguments, **options))
        return rows

    monkeypatch.setattr(Transaction, "run", wrapper)


@pytest.mark.parametrize(
    "code", ["ClientError.Cluster.NotALeader", "TransientError.General.DatabaseUnavailable"]
)
def test_a_write_that_the_server_turns_away_is_made_once(db, monkeypatch, code):
    def refuse(_again):
        # One Community server cannot be made to send these.
        with plain_errors(None):
            raise neo4j.exceptions.Neo4jError._hydrate_neo4j(code=f"Neo.{code}", message="Later.")

    once_after_a_statement(monkeypatch, refuse)
    records.TreeRecord(name="t").create(db)
    assert len(records.every(db, records.Record)) == 1


def test_a_connection_lost_before_the_commit_is_made_good(db, monkeypatch):
    with Relay() as relay, relay.connect() as far:
        once_after_a_statement(monkeypatch, lambda again: (relay.drop_all(), again()))
        records.TreeRecord(name="t").create(far)
        once_after_a_statement(monkeypatch, lambda again: (relay.drop_all(), again()))
        assert len(records.every(far, records.Record)) == 1


def test_a_write_whose_commit_is_in_doubt_is_not_repeated(db, monkeypatch):
    with Relay() as relay, relay.connect() as far:
        once_after_a_statement(monkeypatch, lambda _: relay.drop_all())
        with pytest.raises(arborvec.DatabaseError, match="lost the connection"):
            records.TreeRecord(name="t").create(far)
    assert records.every(db, records.Record) == []


@pytest.mark.parametrize("path", ["admin/labelled", "match/names", "match/named"])
def test_a_label_is_read_without_a_scan_of_all_nodes(db, path):
    found = statement(path)
    given = dict.fromkeys(found.parameters, "x") | {"limit": 1, "values": {}}
    with db.session(write=False) as session:
        plan = str(session.run("EXPLAIN " + found.text_for(given), given).consume().plan)
    assert "NodeByLabelScan" in plan and "AllNodesScan" not in plan


@pytest.mark.parametrize("label", ["My things", "a`b", r"a\u0060b", r"a\\u0060\1", "$($label)"])
def test_any_label_is_read(db, label):
    db.run_text("CREATE (:$($l) {name: 'a', embedding: [1.0, 0.0]})", {"l": label}, write=True)
    assert arborvec.load(arborvec.Nodes(label), "t", db=db).names == ["a"]
    assert cypher(db, "MATCH (:Entity)-[:MATCHES]->(n) RETURN n.name AS name") == [{"name": "a"}]


def test_query_prints_strict_json(db):
    done = run("query", "RETURN [0.0 / 0, -1.0 / 0] AS n, {d: duration('P1DT2H')} AS m", "--json")
    assert json.loads(done.stdout, parse_constant=pytest.fail) == [
        {"n": [None, "-Infinity"], "m": {"d": "P1DT2H"}}
    ]
