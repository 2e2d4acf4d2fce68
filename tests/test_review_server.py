"""The review page's server: who may use it, and whether it follows the stored tree."""

import http.client
import json
import random
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from support import error_of, run, start

import arborvec
from arborvec.loader.text import nouns
from arborvec.review_page import rows, wordnet_cache
from arborvec.review_page.mirror import Mirror
from arborvec.review_page.search import search

pytest_plugins = ["review_fixtures"]


def fetch(url, body=None, **headers):
    address = urlsplit(url)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    with closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request(
            "GET" if body is None else "POST",
            f"{address.path}?{address.query}",
            body if body is None else json.dumps(body),
            {"Content-Type": "application/json"} | headers,
        )
        response = connection.getresponse()
        return response.status, response.read()


def test_only_its_own_page_with_the_secret_is_served(loaded):
    with arborvec.review(db=loaded) as server:
        address, edit = urlsplit(server.url), {"key": "dog", "name": "wolf"}
        origin, rename = f"http://{address.netloc}", server.url + "api/do/rename"
        assert address.hostname == "127.0.0.1"
        refused = [
            fetch(f"{origin}/"),
            fetch(f"{origin}/wrong/api/do/rename", edit),
            fetch(server.url, Host=f"example.test:{address.port}"),
            fetch(rename, edit, Origin="http://example.test"),
            fetch(rename, edit, Origin="http://127.0.0.1:1"),
            fetch(rename, edit, Origin="null"),
            fetch(server.url + "api/state", Sec_Fetch_Site="cross-site"),
        ]
        assert [status for status, _ in refused] == [403] * 7
        assert len(arborvec.history(db=loaded)) == 1
        assert fetch(rename, edit, Origin=origin)[0] == 200


def test_bad_requests_get_a_message_and_change_nothing(loaded):
    asked = [
        ("do/move", []),
        ("do/move", {"keys": "dog", "under": "cat"}),
        ("do/move", {"keys": ["dog"], "under": "nobody"}),
        ("do/rename", {"key": "dog", "name": " "}),
        ("do/rename", {"key": "dog", "name": "\ud800"}),
        ("do/add", {"text": " \n"}),
        ("do/add", {"text": "a term with no vector"}),
        ("do/drop", {}),
        ("do/edit", {"key": "dog", "label": ["de"]}),
        ("do/accept", {"parents": {"dog": 1}}),
        ("rows", {"keys": [], "key": "", "first": -1, "count": 1}),
        ("export?format=doc", None),
    ]
    with arborvec.review(db=loaded) as server:
        for path, body in asked:
            status, answer = fetch(f"{server.url}api/{path}", body)
            assert status == 400 and json.loads(answer)["error"], path
    assert len(arborvec.history(db=loaded)) == 1


def test_undo_spares_an_entry_that_took_the_number_of_the_one_seen(loaded):
    with arborvec.review(db=loaded) as server:
        _, answer = fetch(server.url + "api/do/rename", {"key": "dog", "name": "mine"})
        arborvec.undo(db=loaded)
        arborvec.rename("cat", "theirs", db=loaded)
        assert fetch(server.url + "api/do/undo", json.loads(answer)["entry"])[0] == 409
    assert "theirs" in arborvec.read(db=loaded).names


def test_every_format_downloads_under_a_name_of_its_own(loaded):
    asked, names = [*arborvec.exporters.FORMATS, "csv&under=dog"], set()
    with arborvec.review(db=loaded) as server:
        for kind in asked:
            with build_opener(ProxyHandler({})).open(
                f"{server.url}api/export?format={kind}"
            ) as file:
                assert len(file.read()) > 50, kind
                names.add(file.headers.get_filename())
    assert len(names) == len(asked) and {"pets.csv", "pets-dog.csv", "pets-paths.txt"} < names


def test_no_change_waits_while_wordnet_is_read(shop, monkeypatch, tmp_path):
    nouns.cache_file("eng").unlink(missing_ok=True)
    gate, waiting = tmp_path / "gate", threading.Event()
    program = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    monkeypatch.setattr(wordnet_cache, "_PROGRAM", program)
    wait = wordnet_cache.WordNetCache.wait
    monkeypatch.setattr(wordnet_cache.WordNetCache, "wait", lambda it: (waiting.set(), wait(it)))
    with arborvec.review(db=shop) as server, ThreadPoolExecutor() as pool:
        pasted = {"text": "name\tkind\nPlum\titem"}
        adding = pool.submit(fetch, server.url + "api/do/add", pasted)
        try:
            assert waiting.wait(60)
            arborvec.rename("Saws", "Blades", db=shop)
            assert not adding.done()
        finally:
            gate.touch()
        assert adding.result()[0] == 200


def test_the_rows_follow_any_run_of_edits(loaded):
    chance, mirror = random.Random(0), Mirror(loaded, None)
    edits = [
        lambda a, b: arborvec.move(a, b, db=loaded),
        lambda a, b: arborvec.rename(a, f"{b}!", db=loaded),
        lambda a, b: arborvec.merge(a, b, db=loaded),
        lambda a, b: arborvec.remove(a, db=loaded),
        *[lambda a, b: arborvec.category(f"{a}?", b, members=[a], db=loaded)] * 2,
        *[lambda a, b: arborvec.edit(a, also_under=b, db=loaded)] * 4,
        *[lambda a, b: arborvec.undo(db=loaded)] * 2,
        lambda a, b: (arborvec.undo(db=loaded), arborvec.redo(db=loaded)),
    ]

    def shown(outline, row, key):
        for child in outline.children.get(key, ()):
            yield (child_row := rows._child_row(outline, row, child)), child
            yield from shown(outline, child_row, child) if chance.random() < 0.8 else ()

    def under(outline, key):
        children = outline.children.get(key, ())
        return set(children).union(*(under(outline, child) for child in children))

    for _ in range(15):
        for edit in chance.choices(edits, k=2):
            with suppress(arborvec.ArborvecError):
                edit(*chance.sample(arborvec.read(db=loaded).keys, 2))
        fresh = Mirror(loaded, None).outline
        keys, nodes = zip(*shown(fresh, "", ""), strict=True)
        unfolded = {rows._parent_row(fresh, row) for row in keys}
        with mirror.current():
            outline = mirror.outline
            assert outline.entities == fresh.entities
            for key in fresh.entities:
                assert outline.descendants(key) == len(under(fresh, key))
            found = rows.window(outline, unfolded, range(2, 60), keys[-1])
            name = fresh.entities[nodes[-1]].name
            assert (nodes[-1], name, "label") in search(outline, name.upper(), 30)
        assert tuple(row["key"] for row in found["rows"]) == keys[2:60]
        assert (found["total"], found["at"]) == (len(keys), len(keys) - 1)


def test_the_command_prints_its_link_and_stops_on_ctrl_c(loaded):
    process = start("review", "--tree", "pets")
    try:
        assert fetch(process.stdout.readline().strip())[0] == 200
    finally:
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 0 and "Traceback" not in errors
    assert "nobody" in error_of(run("review", "--tree", "nobody"))


def test_a_port_in_use_is_refused(loaded):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(arborvec.InputError, match="Choose another --port"),
    ):
        arborvec.review(port=taken.getsockname()[1], db=loaded)


def test_a_large_body_is_refused_before_it_is_sent(loaded):
    with arborvec.review(db=loaded) as server:
        address = urlsplit(server.url)
        with closing(http.client.HTTPConnection(address.netloc, timeout=5)) as connection:
            connection.request("POST", "/", headers={"Content-Length": str(10**8)})
            assert connection.getresponse().status == 413
