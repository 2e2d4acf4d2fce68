"""A random tree with awkward names, written in each shape, reads back the same."""

import csv
import io
import json
import random
import re
from xml.sax.saxutils import quoteattr

import pytest
import yaml

import arborvec

SEEDS = 40
AWKWARD = [
    *("Other", "name", "parent", "children", "id", "Level 1", "null", "no", "007", "1e5", "3.11"),
    *("C#", "#vegan", "a, b", "a; b", "AC/DC", 'the "one"', "O'Brien", "R&D", "<b>", "x: y"),
    *("50% off", "a|b", "*new*", "[old]", "{x}", "Äpfel", "日本語", "Yes!", "a_b", "1. FC"),
]


def random_tree(seed):
    """Each node's code, such as (2, 1), with its path of names. Parents come first."""
    rng = random.Random(seed)

    def grown(code, path):
        count = rng.randint(2, 3) if len(code) < 2 else rng.randint(0, 2) * (len(code) < 4)
        for number, name in enumerate(rng.sample(AWKWARD, count), 1):
            yield (*code, number), (*path, name)
            yield from grown((*code, number), (*path, name))

    return dict(grown((), ()))


def table(header, rows, gap=","):
    text = io.StringIO()
    csv.writer(text, delimiter=gap).writerows([header, *rows])
    return text.getvalue()


def key(code, gap=""):
    return gap.join(map(str, code))


def nested(tree, field, code=()):
    return [
        {"name": path[-1], field: nested(tree, field, each)}
        for each, path in tree.items()
        if each[:-1] == code
    ]


def outline(nodes):
    return "".join(
        f"<outline text={quoteattr(n['name'])}>{outline(n['in'])}</outline>" for n in nodes
    )


def escaped(name, marks=r"\W|_"):
    return re.sub(marks, lambda found: "\\" * (found[0] != " ") + found[0], name)


SHAPES = {
    "parents.csv": lambda t: table(
        ["id", "name", "parent_id"], ([key(c), p[-1], key(c[:-1])] for c, p in t.items())
    ),
    "levels.csv": lambda t: table([f"Level {n}" for n in range(1, 5)], t.values(), ";"),
    "paths.csv": lambda t: table(["id", "path"], ([key(c), " > ".join(p)] for c, p in t.items())),
    "paths.txt": lambda t: "".join(f"{key(c)} - {' > '.join(p)}\n" for c, p in t.items()),
    "prefixes.csv": lambda t: table(["Code", "Title"], ([key(c), p[-1]] for c, p in t.items())),
    "dots.tsv": lambda t: table(
        ["Code", "Title"], ([key(c, "."), p[-1]] for c, p in t.items()), "\t"
    ),
    "numbered.txt": lambda t: "".join(f"{key(c, '.')} {p[-1]}\n" for c, p in t.items()),
    "indented.txt": lambda t: "".join(f"{'  ' * len(c[1:])}{p[-1]}\n" for c, p in t.items()),
    "categories.csv": lambda t: table(
        ["Categories"], (["/".join(escaped(name, "[,/]") for name in p)] for p in t.values())
    ),
    "nested.json": lambda t: json.dumps(nested(t, "kids")),
    "nested.yaml": lambda t: yaml.safe_dump(nested(t, "children"), allow_unicode=True),
    "outline.md": lambda t: "".join(
        f"{'  ' * len(c[1:])}- {escaped(p[-1])}\n" for c, p in t.items()
    ),
    "outline.opml": lambda t: f"<opml><body>{outline(nested(t, 'in'))}</body></opml>",
    "terms.obo": lambda t: "".join(
        f"[Term]\nid: T:{key(c)}\nname: {escaped(p[-1], '[!{]')}\n"
        + f"is_a: T:{key(c[:-1])} ! above\n" * (len(c) > 1)
        for c, p in t.items()
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_random_tree_reads_back(write, name):
    for seed in range(SEEDS):
        tree = random_tree(seed)
        found = arborvec.read_csv(write(name, SHAPES[name](tree)))
        paths = zip(map(found.ancestors, map(arborvec.Key, found.keys)), found.names, strict=True)
        assert sorted((*above[::-1], own) for above, own in paths) == sorted(tree.values()), seed
