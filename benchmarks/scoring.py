"""`evaluate edges` and `evaluate lca` on the demo's tree, beside an earlier commit's.

    python benchmarks/scoring.py [COMMIT] [ROUNDS]

Each version has a server of its own, and the two take turns. The first round warms the servers.
It needs Linux and the git history.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from common import scratch_home, show

import arborvec

CHECKOUT = Path(__file__).parents[1]
COMMANDS = ("edges", "lca")


@dataclass(frozen=True)
class Version:
    source: Path
    home: Path

    def run(self, *arguments: str) -> str:
        env = os.environ | {"PYTHONPATH": str(self.source / "src"), "ARBORVEC_HOME": str(self.home)}
        line = [sys.executable, "-m", "arborvec", "-q", *arguments]
        return subprocess.run(line, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

    def server_threads(self) -> dict[int, float]:
        """CPU seconds, without Java's compilers, which go on long after a statement is warm."""
        pid, seconds = arborvec.LocalServer(self.home).status().pid, {}
        for thread in psutil.Process(pid).threads():
            with suppress(OSError):
                if "Compiler" not in Path(f"/proc/{pid}/task/{thread.id}/comm").read_text():
                    seconds[thread.id] = thread.user_time + thread.system_time
        return seconds

    def measure(self, command: str) -> tuple[dict[str, float], object]:
        threads, start = self.server_threads(), os.times()
        output = self.run("evaluate", command, "--json")
        end = os.times()
        server = sum(now - threads.get(each, 0) for each, now in self.server_threads().items())
        client = sum(end[2:4]) - sum(start[2:4])
        seconds = {
            "wall": end.elapsed - start.elapsed,
            "CPU": server + client,
            "server CPU": server,
        }
        return seconds, json.loads(output, parse_float=lambda text: round(float(text), 4))


def main(commit: str = "920ee90", rounds: str = "5") -> None:
    with ExitStack() as stack:
        earlier = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(earlier, filter="data")
        versions = {}
        for name, source in ((commit, earlier), ("now", CHECKOUT)):
            versions[name] = Version(source, stack.enter_context(scratch_home()))
            stack.callback(arborvec.LocalServer(versions[name].home).stop)
            # One tree for both: the approximate search may differ between versions.
            versions[name].run("demo", "--no-model")
            sample = str(arborvec.sample_path())
            versions[name].run("load", sample, "--tree", "demo", "--search", "exact", "--replace")
        runs = {(command, name): [] for command in COMMANDS for name in versions}
        for _ in range(int(rounds)):
            for (command, name), found in runs.items():
                found.append(versions[name].measure(command))
    rows = []
    for command in COMMANDS:
        then, now = runs[command, commit][1:], runs[command, "now"][1:]
        for clock in now[0][0]:
            old, new = (min(seconds[clock] for seconds, _ in side) for side in (then, now))
            row = {
                "command": command,
                "seconds": clock,
                commit: old,
                "now": new,
                "ratio": new / old,
            }
            rows.append(row | {"same scores": then[0][1] == now[0][1]})
    show("Whole commands, best of the warm rounds", rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
