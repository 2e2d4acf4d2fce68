import os
import re
import shutil
import subprocess

import pytest
from support import AWKWARD, pets

import arborvec
from arborvec.exporters.synonyms import MOST_WORDS_A_RULE, split_label
from arborvec.exporters.writers import Export, write
from arborvec.loader.readers.taxonomy import read_taxonomy
from arborvec.server import jars

# The analysis that docs/exports.md gives. Each rule's term must find a document for each of its
# terms, in a query over three fields that has a clause for every word.
SEARCH = """
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

class Search {
  public static void main(String[] arguments) throws Exception {
    var folder = Path.of(arguments[0]);
    var indexing = CustomAnalyzer.builder().withTokenizer("standard").addTokenFilter("lowercase");
    var querying = CustomAnalyzer.builder(folder).withTokenizer("standard")
        .addTokenFilter("lowercase")
        .addTokenFilter("synonymGraph", "synonyms", "rules.txt", "ignoreCase", "true",
            "tokenizerFactory", "org.apache.lucene.analysis.standard.StandardTokenizerFactory");
    var rules = Files.readAllLines(folder.resolve("expected.tsv"));
    var index = new ByteBuffersDirectory();
    var rows = new HashMap<String, Integer>();
    var config = new IndexWriterConfig(indexing.build()).setMergePolicy(NoMergePolicy.INSTANCE);
    try (var writer = new IndexWriter(index, config)) {
      for (var rule : rules) for (var term : rule.split("\\t")) {
        if (rows.putIfAbsent(term, rows.size()) != null) continue;
        writer.addDocument(List.of(new TextField("title", term, Field.Store.NO)));
      }
    }
    var searcher = new IndexSearcher(DirectoryReader.open(index));
    var builder = new QueryBuilder(querying.build());
    for (var rule : rules) {
      var terms = rule.split("\\t");
      var fields = List.of("title", "tags", "text").stream()
          .map(field -> builder.createBooleanQuery(field, terms[0])).toList();
      var found = new HashSet<Integer>();
      try {
        var hits = searcher.search(new DisjunctionMaxQuery(fields, 0), rows.size()).scoreDocs;
        for (var hit : hits) found.add(hit.doc);
      } catch (IndexSearcher.TooManyClauses error) {
        System.out.println(terms[0] + " overflows");
        continue;
      }
      for (var term : terms)
        if (!found.contains(rows.get(term))) System.out.println(terms[0] + " misses " + term);
    }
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


def faults_in_lucene(folder):
    rules = solr_rules(folder / "rules.txt")
    lines = ("\t".join([*left, *right]) + "\n" for left, right in rules.items())
    (folder / "expected.tsv").write_text("".join(lines), "utf-8")
    (folder / "Search.java").write_text(SEARCH)
    wanted = ("lucene-core", "lucene-analysis-common")
    lucene = jars.ensure([j for j in jars.listed("5.26.30") if j.path.name.startswith(wanted)])
    command = ["java", "-cp", os.pathsep.join(map(str, lucene)), folder / "Search.java", folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_namesakes_share_one_limit_and_the_nearest_terms_stay(tmp_path, caplog):
    paths = [
        f"{top} > {n}{top[0]} part > {n}{top[0]} piece"
        for top in ("Toys", "a > toys")
        for n in range(70)
    ]
    rules = rules_of(paths, tmp_path / "r")
    assert rules["Toys"] == rules["toys"] and "keep only their nearest" in caplog.text
    assert sum(len(term.split()) for term in rules["Toys"]) == MOST_WORDS_A_RULE
    assert sum(term.endswith("part") for term in rules["Toys"]) == 140


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="running Lucene needs a JDK on PATH")
def test_lucene_finds_every_term_and_no_query_overflows(tmp_path, caplog):
    wordless = ["×", "*", "½", "\\", "\U00011f04", "_"]
    names = [*AWKWARD, "a => b", "#1 pick", "C:\\dir\\", "two\nlines", "nul\0l", "x" * 300, "× & y"]
    pairs = [(name, "top") for name in names + wordless] + [("z", "#1 pick"), ("the", "T-shirts")]
    pairs += [(f"very large thing {n}", "many") for n in range(200)]
    pairs += [(f"大型家用电器{n}", "电器") for n in range(200)]
    rules_of(pairs, tmp_path / "rules.txt")
    assert f"Left out {len(wordless)} names" in caplog.text
    assert faults_in_lucene(tmp_path) == []
