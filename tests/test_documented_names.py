"""The functions, commands and flags that the docs name are in the package."""

import re
from pathlib import Path

import click
import pytest

import arborvec
from arborvec.cli import arborvec as program

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("README.md"), *ROOT.glob("CHANGELOG.md"), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def flags_of(command):
    own = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    return own | {"--help"}


def all_flags(command):
    return flags_of(command).union(*map(all_flags, getattr(command, "commands", {}).values()))


@each_page
def test_functions_exist(page):
    text = page.read_text("utf-8")
    named = set(re.findall(r"(?<![\w/.])arborvec\.(\w+)\(", text))
    if page.name == "python.md":
        calls = re.findall(r"^\|[^|]+\|([^|]+)\|[^|]*\|$", text, re.M)
        named |= set(re.findall(r"`(\w+)`", " ".join(calls)))
    assert {name for name in named if not hasattr(arborvec, name)} == set()


@each_page
def test_commands_exist_and_take_their_flags(page):
    start = r"(?:^    (?:\w+=\S+ )*|^\$ |`|uv run )"
    for line in re.findall(start + r"arborvec ([a-z][^`#&|\n]*)", page.read_text("utf-8"), re.M):
        command, words = program, line.split()
        while isinstance(command, click.Group) and words:
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        assert set(re.findall(r"(?<!\S)--\w[\w-]*", line)) <= flags_of(command), line


@each_page
def test_lone_flags_exist(page):
    named = set(re.findall(r"`(--\w[\w-]*)", page.read_text("utf-8")))
    # The results also name the flags of the benchmarks.
    scripts = " ".join(path.read_text("utf-8") for path in ROOT.glob("benchmarks/*.py"))
    assert {flag for flag in named - all_flags(program) if f'"{flag}"' not in scripts} == set()
