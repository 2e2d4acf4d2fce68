"""Starting, finding and stopping the Neo4j server of one arborvec home."""

import json
import re
import secrets
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from arborvec import settings
from arborvec.errors import DatabaseError
from arborvec.output import log, replacing
from arborvec.server import launch, processes
from arborvec.server.configuration import configuration

USERNAME = "neo4j"
_PATIENCE_SECONDS = 300
_ERROR = re.compile(r"^(Caused by|Error|Exception)| ERROR ")


@dataclass(frozen=True)
class ServerStatus:
    """A running local server, and how to log in to it."""

    pid: int
    version: str
    uri: str
    browser: str
    username: str
    password_file: str


class LocalServer:
    """The Neo4j that keeps its data under `home` (default: ARBORVEC_HOME)."""

    def __init__(self, home: settings.PathLike | None = None) -> None:
        self.folder = (Path(home).resolve() if home else settings.home()) / "neo4j"
        self._process_file = self.folder / "process.json"
        self._password_file = self.folder / "password"
        self._console = self.folder / "console.log"
        self._extra_conf = self.folder / "conf" / "extra.conf"
        self._home_flag = f"--home-dir={self.folder}"

    @property
    def password(self) -> str:
        return self._password_file.read_text().strip()

    def status(self) -> ServerStatus | None:
        """None if no server of this home is running."""
        try:
            status = ServerStatus(**json.loads(self._process_file.read_text()))
            # The number may since have gone to another program.
            return status if self._home_flag in psutil.Process(status.pid).cmdline() else None
        except (OSError, ValueError, TypeError, psutil.Error):
            return None

    def start(self) -> ServerStatus:
        """Start the server unless it is running, and wait until it answers."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "start.lock"):
            status = self.status() or self._spawn(launch.USUAL_PORTS)
            if self._comes_up():
                return status
            if "already in use" in self._output():
                # Another program took a port between our look and Neo4j's.
                status = self._spawn((0, 0))
                if self._comes_up():
                    return status
            raise self._failure(self._output(), f"See {self._console}.")

    def stop(self) -> bool:
        """Stop the server. False if it was not running."""
        if not self.folder.exists():
            return False
        with FileLock(self.folder / "start.lock"):
            status = self.status()
            if status:
                processes.end(status.pid, _PATIENCE_SECONDS)
            self._process_file.unlink(missing_ok=True)
            return status is not None

    def _spawn(self, preferred: tuple[int, int]) -> ServerStatus:
        if self._process_file.exists():
            log.info("The last local Neo4j ended without being stopped; its process file is stale.")
        release = launch.chosen_release()
        java = launch.java_command(release, self.folder)
        bolt, http = map(launch.free_port, preferred)
        for wanted, port in zip(preferred, (bolt, http), strict=True):
            if wanted and port != wanted:
                log.info("Port %d is in use, so Neo4j takes %d.", wanted, port)
        conf = self.folder / "conf"
        conf.mkdir(exist_ok=True)
        with replacing(conf / "neo4j.conf") as scratch:
            scratch.write_text(configuration(release, bolt, http, self._extra_conf), "utf-8")
        log.info("Starting Neo4j %s in the background.", release.version)
        if not self._password_file.exists():
            self._set_password(java)
        options = [self._home_flag, f"--config-dir={conf}", "--console-mode"]
        with self._console.open("wb") as console:
            command = [*java, release.main_class, *options]
            pid = processes.start_in_background(command, self.folder, console)
        status = ServerStatus(
            pid=pid,
            version=release.version,
            uri=f"bolt://{launch.LOOPBACK}:{bolt}",
            browser=f"http://{launch.LOOPBACK}:{http}/browser/",
            username=USERNAME,
            password_file=str(self._password_file),
        )
        with replacing(self._process_file) as scratch:
            scratch.write_text(json.dumps(vars(status)))
        return status

    def _set_password(self, java: list[str]) -> None:
        # Neo4j takes an initial password only before its first start.
        if (self.folder / "data" / "databases" / "system").exists():
            raise DatabaseError(f"{self._password_file} is gone. Write the password back into it.")
        password = secrets.token_hex(16)
        with replacing(self._password_file) as scratch:
            scratch.touch(mode=0o600)
            # Java's @file keeps the password off the command line.
            scratch.write_text(f"org.neo4j.cli.AdminTool dbms set-initial-password {password}")
            done = subprocess.run(
                [*java, "-XX:TieredStopAtLevel=1", f"@{scratch}"],
                env={
                    **processes.java_environment(),
                    "NEO4J_HOME": str(self.folder),
                    "NEO4J_CONF": str(self.folder / "conf"),
                },
                capture_output=True,
                errors="replace",
            )
            if done.returncode:
                output = (done.stderr + done.stdout).replace(password, "...")
                raise self._failure(output, "That was while its first password was being set.")
            scratch.write_text(password + "\n")

    def _failure(self, output: str, note: str) -> DatabaseError:
        if self._extra_conf.exists():
            note += f" If a setting is at fault, mend it in {self._extra_conf}."
        return DatabaseError(f"The local Neo4j did not start ({_cause_in(output)}). {note}")

    def _output(self) -> str:
        return self._console.read_text(encoding="utf-8", errors="replace")

    def _comes_up(self) -> bool:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while "Started." not in self._output():
            time.sleep(0.1)
            if not self.status():
                self._process_file.unlink(missing_ok=True)
                return False
            if time.monotonic() > deadline:
                return False
        return True


def _cause_in(output: str) -> str:
    """The line of Java's output that says most: its deepest error, or else its first words."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    errors = [line for line in lines if _ERROR.search(line)]
    # Below an error that names a setting, the deeper ones no longer say which.
    errors = [line for line in errors if "setting" in line.lower()] or errors
    line = (errors[-1:] or lines[:1] or ["it gave no cause"])[0]
    return re.sub(r"^.*Exception: ", "", line)[:300].rstrip(".")
