"""100 kills at random moments of a write: 88 of the writer, 12 of the server."""

import sys
from pathlib import Path

from common import scratch_home, show

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faults import NAMES, Scenario, kill_at_random

if __name__ == "__main__":
    with scratch_home() as home:
        rows = []
        for seed, name in enumerate(NAMES):
            victims = ["loader"] * (18 if name == "replace" else 14) + ["server"] * 2
            outcomes = kill_at_random(Scenario(name, home), victims, seed)
            rows.append(
                {"write": name} | {state: outcomes[state] for state in ("old", "unfinished", "new")}
            )
        show("What the next command saw. The write then ran again, and left nothing over", rows)
