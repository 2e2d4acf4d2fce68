"""Kills at random moments of each write: `kills.py [KILLS_OF_THE_WRITER] [WRITE ...]`.

The server is killed once too, for each write.
"""

import sys
from pathlib import Path

from common import scratch_home, show

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from faults import CHANGES, NAMES, Scenario, kill_at_random

if __name__ == "__main__":
    with scratch_home() as home:
        rows = []
        for seed, name in enumerate(sys.argv[2:] or NAMES + CHANGES):
            victims = ["loader"] * int(sys.argv[1] if sys.argv[1:] else 8) + ["server"]
            outcomes = kill_at_random(Scenario(name, home), victims, seed)
            rows.append(
                {"write": name} | {state: outcomes[state] for state in ("old", "unfinished", "new")}
            )
        show("What the next command saw. The write then ran again, and left nothing over", rows)
