"""This checkout beside an earlier commit, each with a server of its own."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from common import scratch_home

import arborvec

CHECKOUT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Version:
    source: Path
    home: Path

    def run(self, *arguments: object) -> str:
        env = os.environ | {"PYTHONPATH": str(self.source / "src"), "ARBORVEC_HOME": str(self.home)}
        line = [sys.executable, "-m", "arborvec", "-q", *map(str, arguments)]
        done = subprocess.run(line, env=env, cwd=self.home, check=True, stdout=subprocess.PIPE)
        return done.stdout.decode()


@contextmanager
def side_by_side(commit: str) -> Iterator[dict[str, Version]]:
    """The commit's version, and then this one as "now". It needs the git history."""
    with ExitStack() as stack:
        earlier = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(earlier, filter="data")
        compiling = ["-c", "from setuptools import setup; setup()", "build_ext", "--inplace"]
        subprocess.run([sys.executable, *compiling], cwd=earlier, check=True, capture_output=True)
        versions = {}
        for name, source in ((commit, earlier), ("now", CHECKOUT)):
            versions[name] = Version(source, stack.enter_context(scratch_home()))
            stack.callback(arborvec.LocalServer(versions[name].home).stop)
        yield versions
