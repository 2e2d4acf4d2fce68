"""Starting, finding and stopping the Neo4j server of one arborvec home."""

import json
import os
import secrets
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from arborvec import settings
from arborvec.errors import DatabaseError
from arborvec.output import log, replacing
from arborvec.server import launch

USERNAME = "neo4j"
_PATIENCE_SECONDS = 300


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
            causes = [
                line.strip()
                for line in self._output().splitlines()
                if line.startswith(("Caused by", "Error")) or " ERROR " in line
            ]
            cause = causes[-1][:300] if causes else "it gave no cause"
            raise DatabaseError(f"The local Neo4j did not start ({cause}). See {self._console}.")

    def stop(self) -> bool:
        """Stop the server. False if it was not running."""
        if not self.folder.exists():
            return False
        with FileLock(self.folder / "start.lock"):
            status = self.status()
            if status:
                process = psutil.Process(status.pid)
                process.terminate()
                deadline = time.monotonic() + _PATIENCE_SECONDS
                with suppress(psutil.NoSuchProcess):
                    while process.status() != psutil.STATUS_ZOMBIE:
                        if time.monotonic() > deadline:
                            process.kill()
                        time.sleep(0.05)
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
            own = conf / "extra.conf"
            extra = own.read_text("utf-8") if own.exists() else ""
            scratch.write_text(launch.configuration(release, bolt, http) + extra, "utf-8")
        log.info("Starting Neo4j %s in the background.", release.version)
        if not self._password_file.exists():
            self._set_password(java)
        with self._console.open("wb") as console:
            pid = subprocess.Popen(
                [
                    *java,
                    release.main_class,
                    self._home_flag,
                    f"--config-dir={conf}",
                    "--console-mode",
                ],
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=console,
                cwd=self.folder,
                start_new_session=True,
            ).pid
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
                    **os.environ,
                    "NEO4J_HOME": str(self.folder),
                    "NEO4J_CONF": str(self.folder / "conf"),
                },
                capture_output=True,
                text=True,
            )
            if done.returncode:
                cause = (done.stderr + done.stdout).strip().partition("\n")[0]
                raise DatabaseError(f"Could not set the local Neo4j's password: {cause}")
            scratch.write_text(password + "\n")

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
