import base64
import functools
import hashlib
import http.server
import json
import logging
import os
import shutil
import signal
import socket
import stat
import subprocess
import threading
import traceback
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from support import cypher, run_json, start

import arborvec
from arborvec.server import jars, launch, processes
from arborvec.server.configuration import configuration

JAR = jars.Jar("g.h:n:1:linux", hashlib.sha256(b"whole").hexdigest())


def test_the_server_is_private_and_reports_nothing(db):
    status = arborvec.LocalServer().status()
    sockets = [s for s in psutil.Process(status.pid).net_connections() if not s.raddr]
    assert len(sockets) == 2 and all(s.laddr.ip.endswith("127.0.0.1") for s in sockets)
    assert stat.S_IMODE(Path(status.password_file).stat().st_mode) == 0o600
    assert arborvec.LocalServer().password not in " ".join(psutil.Process(status.pid).cmdline())
    listed = cypher(
        db, "SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value"
    )
    assert [row["value"] for row in listed] == ["false", "false"]
    version = cypher(db, "CALL dbms.components() YIELD versions RETURN versions[0] AS v")[0]["v"]
    assert version == launch.chosen_release().version


def test_two_starts_at_once_with_busy_ports_a_stale_process_file_and_an_awkward_home(tmp_path):
    home = tmp_path / "José #1"
    server, env = arborvec.LocalServer(home), {"ARBORVEC_HOME": str(home), "LC_ALL": "C"}
    (server.folder / "conf").mkdir(parents=True)
    (server.folder / "conf/extra.conf").write_text("server.memory.pagecache.size=64m", "utf-8-sig")
    # The file names a live process that is not Neo4j: this one.
    stale = {
        "pid": os.getpid(),
        **dict.fromkeys(("version", "uri", "browser", "username", "password_file"), ""),
    }
    (server.folder / "process.json").write_text(json.dumps(stale))
    assert run_json("db", "status", env=env) == {"running": False}
    with ExitStack() as stack:
        stack.callback(server.stop)
        for port in launch.USUAL_PORTS:
            with suppress(OSError):
                stack.enter_context(socket.create_server(("127.0.0.1", port)))
        outputs = [
            p.communicate() for p in [start("db", "start", "--json", env=env) for _ in range(2)]
        ]
        first, second = (json.loads(out) for out, _ in outputs)
        assert first == second and not first["uri"].endswith(":7687")
        messages = "".join(err for _, err in outputs)
        assert (
            messages.count("Starting Neo4j") == 1
            and "stale" in messages
            and "7687 is in use" in messages
        )
        setting = "SHOW SETTINGS 'server.memory.pagecache.size' YIELD value"
        assert run_json("query", setting, env=env) == [{"value": "64.00MiB"}]
    assert not psutil.pid_exists(first["pid"]) or psutil.Process(first["pid"]).status() == "zombie"
    assert not server.stop()
    assert "Stopped." in (server.folder / "console.log").read_text("utf-8")


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("a.b=1\n# a.b=2\n a.b = 3", "sets a.b twice, on lines 1 and 3"),
        ("\nserver.bolt.listen_address=:1", "sets server.bolt.listen_address on line 2"),
    ],
)
def test_a_repeated_setting_is_named(write, extra, message):
    with pytest.raises(arborvec.InputError, match=f"extra.conf {message}"):
        configuration(launch.chosen_release(), 1, 2, write("extra.conf", extra))


def test_a_setting_that_neo4j_refuses_is_named(tmp_path):
    server = arborvec.LocalServer(tmp_path)
    (server.folder / "conf").mkdir(parents=True)
    (server.folder / "conf/extra.conf").write_text("db.transaction.timeout=soon")
    (server.folder / "password").write_text("never-used")
    with pytest.raises(arborvec.DatabaseError, match=r"db.transaction.timeout.*extra\.conf"):
        server.start()


def test_java_reads_its_class_path_in_the_windows_code_page(tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "WINDOWS", True)
    monkeypatch.setattr("locale.getencoding", lambda: "cp1252")
    monkeypatch.setattr(jars, "ensure", lambda *_: None)
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "José"))
    command = launch.java_command(launch.chosen_release(), tmp_path)
    assert b"/Jos\xe9/jars/" in Path(command[-1].removeprefix("@")).read_bytes()
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "東京"))
    with pytest.raises(arborvec.InputError, match=r"lacks '東'. Set ARBORVEC_CACHE"):
        launch.java_command(launch.chosen_release(), tmp_path)


@pytest.mark.parametrize("delivered", [True, False])
def test_on_windows_stopping_presses_ctrl_c_before_it_kills(monkeypatch, delivered):
    """The helper's code runs here, with SIGINT in place of Windows' console functions."""
    kernel = f"""
import ctypes, os, sys, unittest.mock
ctypes.windll = unittest.mock.Mock()
ctypes.windll.kernel32.AttachConsole.return_value = {delivered}
ctypes.windll.kernel32.GenerateConsoleCtrlEvent = lambda *_: not os.kill(int(sys.argv[1]), 2)
"""
    monkeypatch.setattr(processes, "WINDOWS", True)
    monkeypatch.setattr(processes, "CREATE_NO_WINDOW", 0)
    monkeypatch.setattr(processes, "_PRESS_CTRL_C", kernel + processes._PRESS_CTRL_C)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(["sleep", "60"]) as sleeper:
        processes.end(sleeper.pid, 30)
    assert -sleeper.returncode == (signal.SIGINT if delivered else signal.SIGKILL)


@contextmanager
def mirror_of(folder, login=None):
    """A Maven repository on loopback. Gives its host and port."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            wanted = login and f"Basic {base64.b64encode(login.encode()).decode()}"
            if self.headers["Authorization"] == wanted:
                return super().do_GET()
            return self.send_error(401)

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{mirror.server_port}"
        finally:
            mirror.shutdown()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file of JAR in the repository `tmp_path`, with an empty cache."""
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    path = tmp_path / "g/h/n/1/n-1-linux.jar"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"whole")
    return path


def test_a_broken_download_is_refused_and_a_damaged_jar_is_fetched_again(tmp_path, served):
    with mirror_of(tmp_path) as host:
        assert jars.ensure([JAR], f"http://{host}")[0].read_bytes() == b"whole"
        JAR.path.write_bytes(b"damaged")
        assert jars.ensure([JAR], f"http://{host}/")[0].read_bytes() == b"whole"
        JAR.path.unlink()
        served.write_bytes(b"who")
        with pytest.raises(arborvec.DatabaseError, match="SHA-256"):
            jars.ensure([JAR], f"http://{host}")
        assert list(JAR.path.parent.iterdir()) == []


def test_a_mirrors_refusal_is_named_and_its_password_never_shown(tmp_path, served, caplog):
    caplog.set_level(logging.DEBUG)

    def refusal(url):
        with pytest.raises(arborvec.ArborvecError) as caught:
            jars.ensure([JAR], url)
        chain = traceback.format_exception(caught.value.with_traceback(None))
        assert "s3cret" not in "".join(chain) + caplog.text
        return str(caught.value)

    with mirror_of(tmp_path, "me:s3cret/é@") as host:
        right = f"http://me:s3cret%2F%C3%A9@@{host}"
        assert "401 Unauthorized. Check the login" in refusal(f"http://me:s3cret@{host}")
        assert "401 Unauthorized. Put a login" in refusal(f"http://{host}")
        assert "404" in refusal(f"{right}/elsewhere")
        assert "%2F" in refusal(f"http://me:s3cret/é@@{host}")
        assert "not a URL" in refusal(f"me:s3cret@{host}")
        assert jars.ensure([JAR], right)[0].read_bytes() == b"whole"
    JAR.path.unlink()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "refused" in refusal(f"http://me:s3cret@127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_the_compose_file_takes_any_password(tmp_path):
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    options = {"cwd": Path(__file__).parents[1], "capture_output": True, "text": True}
    assert "NEO4J_PASSWORD" in subprocess.run(command, **options).stderr
    password = "-a/b 'c\" #d/true"
    done = subprocess.run(command, env=os.environ | {"NEO4J_PASSWORD": password}, **options)
    service = json.loads(done.stdout.replace("$$", "$"))["services"]["neo4j"]
    assert service["image"] == f"neo4j:{launch.RELEASES['lts'].version}-community"
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    assert "NEO4J_AUTH" not in service["environment"] and service["volumes"]
    # The image's programs, as scripts that print what they are given.
    for program in ("neo4j-admin", "neo4j", "cypher-shell"):
        (tmp_path / program).write_text('#!/bin/sh\nprintf "%s|" "$@" "$NEO4J_PASSWORD"')
        (tmp_path / program).chmod(0o700)
    options["env"] = service["environment"] | {"PATH": f"{tmp_path}:{os.defpath}"}
    started = subprocess.run(service["command"], **options).stdout
    assert started == f"dbms|set-initial-password|--|{password}||console||"
    checked = subprocess.run(["sh", "-c", service["healthcheck"]["test"][1]], **options).stdout
    assert checked == f"-u|neo4j|RETURN 1|{password}|"
