"""What the benchmarks share. They read public data from the folder that ARBORVEC_DATA names."""

import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import arborvec
from arborvec.cli.printing import table
from arborvec.loader.core.arrays import spans, thread_count
from arborvec.loader.core.terms import Terms
from arborvec.loader.search.processor import byte_instructions

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

logging.basicConfig(format="%(message)s")
# Or each command would be timed compiling its imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def data(path: str = "") -> Path:
    folder = os.environ.get("ARBORVEC_DATA") or sys.exit("Set ARBORVEC_DATA: see CONTRIBUTING.md.")
    return Path(folder, path)


def processor() -> str:
    """Its name, the features that arborvec and its peers use, and the threads. Linux only."""
    facts = dict(re.findall(r"(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    wanted = ("avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16")
    features = [name if name in facts["flags"].split() else f"no {name}" for name in wanted]
    return (
        f"{facts['model name']} ({', '.join(features)}), {thread_count()} threads. "
        f"8-bit kernel: {byte_instructions()}"
    )


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def processor_seconds() -> float:
    """What the commands and the server that this process started have used so far."""
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    return running + sum(os.times()[2:4])


def show(title: str, rows: Any) -> None:
    print(f"\n{title}\n\n{table(rows)}", flush=True)


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A temporary ARBORVEC_HOME with a Neo4j of its own, never one that the environment names."""
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home:
        os.environ["ARBORVEC_HOME"] = home
        try:
            arborvec.LocalServer().start()
            yield Path(home)
        finally:
            arborvec.LocalServer().stop()


def synthetic(size: int, width: int, names: Sequence[str] = (), seed: int = 0) -> Terms:
    """Clustered vectors with Zipf counts. The first take `names`, and the rest are numbered."""
    random = np.random.default_rng(seed)
    centres = random.standard_normal((max(2, size // 200), width), np.float32)
    vectors = random.standard_normal((size, width), np.float32)
    for span in spans(size, 10_000):
        vectors[span] += centres[random.integers(len(centres), size=span.stop - span.start)]
    named = [*names[:size], *(f"item {seed}-{number}" for number in range(len(names), size))]
    return Terms(named, vectors, counts=size / np.arange(1.0, size + 1))


def save(embeddings: Terms, path: Path) -> Path:
    np.savez(path, names=embeddings.names, vectors=embeddings.vectors, power=embeddings.counts)
    return path


def command(*arguments: object) -> dict[str, Any]:
    """Run the command line. Gives its time, its peak memory and its last line of errors."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as errors:
        line = [sys.executable, "-m", "arborvec", "-q", *map(str, arguments)]
        process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=errors)
        while process.poll() is None:
            # Linux only. The kernel's own figure for a child includes its parent's memory.
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) * 1024 if found else peak
            time.sleep(0.01)
        errors.seek(0)
        error = errors.read().strip().rpartition("\n")[2] if process.returncode else None
    return {"seconds": time.perf_counter() - start, "peak_mb": round(peak / 1e6), "error": error}
