import os
import re
import shutil
import subprocess

import pytest
from support import AWKWARD, pets

import arborvec
from arborvec.exporters.synonyms import split_label
from arborvec.exporters.writers import Export, write
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.server import jars

PARSE = """
import java.nio.file.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;

class Parse {
  public static void main(String[] files) throws Exception {
    var parser = new SolrSynonymParser(true, true, new StandardAnalyzer());
    parser.parse(Files.newBufferedReader(Path.of(files[0])));
    System.out.println(parser.build().words.size());
  }
}
"""


def solr_rules(path):
    """As Lucene's SolrSynonymParser reads them: split at unescaped marks, then unescape."""

    def terms(side):
        return [
            re.sub(r"\\(.)", r"\1", term.strip()) for term in re.findall(r"(?:\\.|[^,\\])+", side)
        ]

    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    sides = [re.fullmatch(r"((?:\\.|[^=\\])+)=>(.*)", line).groups() for line in lines]
    return {tuple(terms(left)): terms(right) for left, right in sides}


def rules_of(source, path, **options):
    write(Export("t", read_taxonomy(source).tree, **options), path, "synonyms")
    return {left: right for (left,), right in solr_rules(path).items()}


def test_a_term_finds_two_levels_unless_told_otherwise(tmp_path):
    arborvec.build(pets(), tmp_path / "rules", format="synonyms", p=1)
    assert solr_rules(tmp_path / "rules")["dog",] == ["dog", "poodle", "hound", "toy_poodle"]
    for depth, found in ((1, "ab"), (3, "abcd")):
        assert rules_of(["a > b > c > d > e"], tmp_path / "r", depth=depth)["a"] == list(found)


def test_names_keep_their_marks(tmp_path):
    assert rules_of([(name, "top") for name in AWKWARD], tmp_path / "r")["top"][:9] == [
        "top",
        *AWKWARD[:8],
    ]


def test_aliases_and_the_halves_of_labels(tmp_path):
    rows = [
        {"path": "Fruits & Vegetables > Fresh & Frozen Fruits"},
        {"path": "Fruits & Vegetables > Root Vegetables > Swedes", "aliases": "rutabagas"},
        {"path": "Fruits & Vegetables > Other"},
    ]
    rules = rules_of(rows, tmp_path / "r")
    assert rules["rutabagas"] == ["rutabagas", "Swedes"]
    assert rules["Vegetables"][2:] == ["Root Vegetables", "Swedes", "rutabagas"]
    assert rules["Fruits"][2:] == ["Fresh & Frozen Fruits", "Fresh Fruits", "Frozen Fruits"]


@pytest.mark.parametrize(
    ("label", "halves"),
    [
        ("Fresh & Frozen Fruits", ["Fresh Fruits", "Frozen Fruits"]),
        ("Dog Collars & Leashes", ["Dog Collars", "Dog Leashes"]),
        ("Air Bed & Mat Pumps", ["Air Bed Pumps", "Mat Pumps"]),
        ("Animals & Pet Supplies", ["Animals", "Pet Supplies"]),
        ("Rakes, Hoes, and Forks", ["Rakes", "Hoes", "Forks"]),
        ("Cameras & Accessories", ["Cameras"]),
        ("Obst- & Gemüsesäfte", ["Gemüsesäfte"]),
        ("R&D", []),
        ("Washington, D.C.", []),
    ],
)
def test_splitting_labels(label, halves):
    assert split_label(label) == halves


@pytest.mark.skipif(not shutil.which("javac"), reason="running Lucene's parser needs a JDK on PATH")
def test_lucenes_own_parser_loads_the_rules(tmp_path, caplog):
    wordless = ["×", "*", "½", "\\", "\U00011f04", "_"]
    names = [*AWKWARD, "a => b", "#1 pick", "C:\\dir\\", "two\nlines", "nul\0l", "x" * 300, "× & y"]
    rules_of([(name, "top") for name in names + wordless] + [("z", "#1 pick")], tmp_path / "r")
    assert f"Left out {len(wordless)} names" in caplog.text
    (tmp_path / "Parse.java").write_text(PARSE)
    wanted = ("lucene-core", "lucene-analysis-common")
    lucene = jars.ensure(
        [jar for jar in jars.listed("5.26.30") if jar.path.name.startswith(wanted)]
    )
    command = [
        "java",
        "-cp",
        os.pathsep.join(map(str, lucene)),
        tmp_path / "Parse.java",
        tmp_path / "r",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > len(names) - 3
