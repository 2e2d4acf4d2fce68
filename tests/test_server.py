import functools
import hashlib
import http.server
import json
import os
import shutil
import socket
import stat
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest
from support import cypher, run_json, start

import arborvec
from arborvec.server import jars, launch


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


def test_two_starts_at_once_with_busy_ports_and_a_stale_process_file(tmp_path):
    server, env = arborvec.LocalServer(tmp_path), {"ARBORVEC_HOME": str(tmp_path)}
    server.folder.mkdir()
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
        assert run_json("trees", env=env) == []
    assert not psutil.pid_exists(first["pid"]) or psutil.Process(first["pid"]).status() == "zombie"
    assert not server.stop()


def test_a_broken_download_is_refused_and_a_damaged_jar_is_fetched_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    served = tmp_path / "repository" / "g" / "n" / "1" / "n-1.jar"
    served.parent.mkdir(parents=True)
    jar = jars.Jar("g:n:1", hashlib.sha256(b"whole").hexdigest())
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=tmp_path / "repository"
    )
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}"
        served.write_bytes(b"who")
        with pytest.raises(arborvec.DatabaseError, match="SHA-256"):
            jars.ensure([jar], address)
        assert list(jar.path.parent.iterdir()) == []
        served.write_bytes(b"whole")
        jar.path.write_bytes(b"damaged")
        assert jars.ensure([jar], address)[0].read_bytes() == b"whole"
        mirror.shutdown()


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_the_compose_file():
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    options = {"cwd": Path(__file__).parents[1], "capture_output": True, "text": True}
    assert "NEO4J_PASSWORD" in subprocess.run(command, **options).stderr
    done = subprocess.run(command, env=os.environ | {"NEO4J_PASSWORD": "long-enough"}, **options)
    service = json.loads(done.stdout)["services"]["neo4j"]
    assert service["image"] == f"neo4j:{launch.RELEASES['lts'].version}-community"
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    assert service["environment"]["NEO4J_AUTH"] == "neo4j/long-enough"
    assert service["healthcheck"]["test"] and service["volumes"]
