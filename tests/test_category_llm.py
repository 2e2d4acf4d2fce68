"""The real client against servers on loopback: one whose answers a test chooses, and a real one."""

import json
import logging
import re
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from category_checks import check_shape

import arborvec
from arborvec.loader.categories import llm, pipeline, variants
from arborvec.loader.text.nouns import NO_NOUNS
from arborvec.server.launch import free_port

NAMES = [f"{a} {b}" for b in ("saw", "cake", "hat", "boat") for a in ("red", "old", "big", "toy")]
VECTORS = np.eye(4).repeat(4, axis=0) + 0.01 * np.random.default_rng(0).normal(size=(16, 4))


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        answer = self.server.answer(json.loads(request["messages"][-1]["content"]))
        if answer is None:
            return
        if refused := sorted(self.server.refused & request.keys()):
            error = {"message": f"Unsupported parameter: '{refused[0]}'.", "param": refused[0]}
            answer = 400, {"error": error}
        status = answer if isinstance(answer, int) else 200
        reply = {"choices": [{"message": {"role": "assistant", "content": answer}}]}
        if isinstance(answer, tuple):
            status, reply = answer
        body = answer if isinstance(answer, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refused = [], set()
        server.answer = lambda asked: f"Fine {asked['items'][0].split()[-1]} things"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path))
        monkeypatch.setattr(variants, "read_nouns", lambda lang: NO_NOUNS)
        monkeypatch.setattr(pipeline, "_encoder_for_names", lambda *_: None)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def category_names(**options):
    tree = arborvec.build(VECTORS, names=NAMES, categories=True, **options)
    check_shape(tree, NAMES)
    return sorted(np.array(tree.names)[tree.categories])


def test_the_model_names_and_its_answers_are_cached(server):
    named = category_names(llm="small")
    assert named == [f"Fine {kind} things" for kind in ("boat", "cake", "hat", "saw")]
    assert [request["model"] for request in server.requests] == ["small"] * 4
    assert category_names(llm="small") == named and len(server.requests) == 4


def test_nothing_is_sent_without_the_flag(server):
    assert len(category_names()) == 4 and server.requests == []


@pytest.mark.parametrize(
    "answer",
    [
        429,
        500,
        b"not json",
        b'{"choices": []}',
        "",
        "I'm sorry, but I can't help with that.",
        "Sorry",
        "<script>alert(1)</script>",
        "=HYPERLINK(1)",
        "Tools\nCakes",
        "A > B",
        "very " * 50,
    ],
)
def test_a_failure_or_nonsense_leaves_the_built_in_names(server, answer, caplog):
    server.answer = lambda asked: answer
    assert category_names(llm="small") == category_names()
    assert "named 0 of 4 categories, and 4 keep their built-in names" in caplog.text


def test_a_time_out_is_counted_and_not_cached(server, monkeypatch, caplog):
    monkeypatch.setattr(llm, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(llm, "_FAILURES_IN_A_ROW", 1)
    usual, done = server.answer, threading.Event()
    server.answer = lambda asked: done.wait(30) and None
    assert category_names(llm="small") == category_names()
    assert "APITimeoutError (4)" in caplog.text
    done.set()
    monkeypatch.setattr(llm, "TIMEOUT_SECONDS", 30)
    server.answer = usual
    assert "Fine hat things" in category_names(llm="small")


def test_a_reasoning_model_gets_the_parameters_that_it_takes(server):
    server.refused = {"max_tokens", "temperature", "reasoning_effort"}
    assert "Fine hat things" in category_names(llm="reasoner")
    assert len(server.requests) == 3 + 4
    assert server.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_the_servers_message_is_shown(server, caplog):
    server.answer = lambda asked: (404, {"error": {"message": "model 'smal'\nnot found"}})
    category_names(llm="smal")
    assert "model 'smal' not found" in caplog.text


def test_an_empty_answer_is_explained_and_asked_for_again(server, caplog):
    usual, cut = server.answer, {"message": {"content": ""}, "finish_reason": "length"}
    server.answer = lambda asked: (200, {"choices": [cut]})
    category_names(llm="small")
    assert "ran out of tokens" in caplog.text
    server.answer = usual
    assert "Fine hat things" in category_names(llm="small")


@pytest.mark.parametrize(
    "name",
    [
        "Error Messages",
        "No Code Tools",
        "Everyday Items",
        "Node.js",
        "I/O",
        "सब्ज़ियाँ",
        "ผลไม้",
        "பழங்கள்",
    ],
)
def test_good_names_are_taken(name):
    assert llm.usable_name(f"<think>Hm.</think>\n{name}") == name


def test_one_name_for_all_is_used_once(server, caplog):
    server.answer = lambda asked: '"Goods".'
    assert category_names(llm="small").count("Goods") == 1
    assert "a name already in use (3)" in caplog.text


def test_the_flag_needs_a_server(server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(arborvec.InputError, match="OPENAI_BASE_URL"):
        category_names(llm="small")


@pytest.fixture
def real_server(server, monkeypatch):
    pytest.importorskip("accelerate", reason="needs `uv sync --group llm-server`")
    port = free_port(0)
    serve = ["-m", "transformers.cli.transformers", "serve", "--host", "127.0.0.1", "--port"]
    with subprocess.Popen([sys.executable, *serve, str(port)]) as process:
        try:
            while not is_listening(port):
                assert process.poll() is None
                time.sleep(0.5)
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            yield process
        finally:
            process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_server_answers_and_is_not_needed_twice(real_server, monkeypatch, caplog):
    # So small a model proves the protocol, and not the names.
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    monkeypatch.setattr(llm, "TIMEOUT_SECONDS", 300)
    with caplog.at_level(logging.INFO):
        named = category_names(llm=model)
        real_server.terminate()
        real_server.wait()
        assert category_names(llm=model) == named
    assert len(re.findall(f"{model} named", caplog.text)) == 2
    assert "the server failed" not in caplog.text
