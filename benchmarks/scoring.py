"""`evaluate edges` and `evaluate lca` on the demo's tree, beside an earlier commit's.

    python benchmarks/scoring.py [COMMIT] [ROUNDS]

Each version has a server of its own, and the two take turns. The first round warms the servers.
It needs Linux and the git history.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from common import show
from versions import Version, side_by_side

import arborvec

COMMANDS = ("edges", "lca")


def server_threads(version: Version) -> dict[int, float]:
    """CPU seconds, without Java's compilers, which go on long after a statement is warm."""
    pid, seconds = arborvec.LocalServer(version.home).status().pid, {}
    for thread in psutil.Process(pid).threads():
        with suppress(OSError):
            if "Compiler" not in Path(f"/proc/{pid}/task/{thread.id}/comm").read_text():
                seconds[thread.id] = thread.user_time + thread.system_time
    return seconds


def measure(version: Version, command: str) -> tuple[dict[str, float], object]:
    threads, start = server_threads(version), os.times()
    output = version.run("evaluate", command, "--json")
    end = os.times()
    server = sum(now - threads.get(each, 0) for each, now in server_threads(version).items())
    client = sum(end[2:4]) - sum(start[2:4])
    seconds = {"wall": end.elapsed - start.elapsed, "CPU": server + client, "server CPU": server}
    return seconds, json.loads(output, parse_float=lambda text: round(float(text), 4))


def main(commit: str = "HEAD", rounds: str = "5") -> None:
    with side_by_side(commit) as versions:
        for version in versions.values():
            # One tree for both: the approximate search may differ between versions.
            version.run("demo", "--no-model")
            sample = arborvec.sample_path()
            version.run("load", sample, "--tree", "demo", "--search", "exact", "--replace")
        runs = {(command, name): [] for command in COMMANDS for name in versions}
        for _ in range(int(rounds)):
            for (command, name), found in runs.items():
                found.append(measure(versions[name], command))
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
