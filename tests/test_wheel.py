"""The built wheel, installed outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import arborvec
from arborvec.loader.search.processor import byte_instructions

CHECKOUT = Path(__file__).parents[1]
PACKAGES = {"src/arborvec": "arborvec"} | {
    n: f"arborvec/{n}" for n in ("loader", "cypher", "evaluation")
}
LITTER = shutil.ignore_patterns("__pycache__", "*.egg-info", "*.so")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in PACKAGES:
        shutil.copytree(CHECKOUT / folder, source / folder, symlinks=True, ignore=LITTER)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / file, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation"],
        cwd=source,
        check=True,
        capture_output=True,
    )
    (wheel,) = source.glob("dist/*.whl")
    zipfile.ZipFile(wheel).extractall(site)
    return site


def test_the_wheel_is_whole_and_the_sample_small(installed):
    expected = {
        Path(package, Path(folder, name).relative_to(CHECKOUT / source))
        for source, package in PACKAGES.items()
        for folder, _, names in os.walk(CHECKOUT / source)
        for name in names
        if "__pycache__" not in folder
    }
    found = {f.relative_to(installed) for f in installed.glob("arborvec/**/*") if f.is_file()}
    assert {path for path in found ^ expected if path.suffix not in (".c", ".h", ".so")} == set()
    if byte_instructions():
        assert any(path.suffix == ".so" for path in found)
    assert len(list(installed.iterdir())) == 2
    assert sum(file.stat().st_size for file in installed.glob("arborvec/sample/*")) < 8_000_000


def test_the_demo_and_the_readmes_python_run_from_it(installed, tmp_path):
    env = os.environ | {
        "PYTHONPATH": str(installed),
        "ARBORVEC_HOME": str(tmp_path),
        "NLTK_DATA": str(tmp_path),
    }

    def python(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0 and "leaked" not in done.stderr, done.stderr
        return done.stdout

    assert python("-c", "import arborvec.loader as m; print(m.__file__)").startswith(str(installed))
    try:
        output = python("-m", "arborvec", "demo")
        (example,) = re.findall(
            r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text("utf-8"), re.S
        )
        assert "fruit" in python("-c", example)
    finally:
        arborvec.LocalServer(tmp_path).stop()
    assert float(re.search(r"the tree's +\d+ +(\S+)", output)[1]) == pytest.approx(0.107, abs=0.005)
    assert float(re.search(r"one_hop +model 'demo' +\d+ +(\S+)", output)[1]) > 0.18
    assert "banana > fruit" in output and "arborvec browse" in output
