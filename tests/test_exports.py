import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import rdflib
from support import AWKWARD, parents_of, pets

import arborvec
from arborvec.loader.readers.pairs import read_pairs


@pytest.fixture
def built(tmp_path):
    def build(suffix):
        vectors = np.random.default_rng(0).normal(size=(len(AWKWARD), 3))
        counts = {name: 20 - place for place, name in enumerate(AWKWARD)}
        path = tmp_path / f"tree{suffix}"
        return arborvec.build(vectors, path, names=AWKWARD, counts=counts, p=1), path

    return build


def test_csv_holds_no_formula_and_reads_back(built):
    tree, path = built(".csv")
    sheet = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert list(sheet)[:5] == ["name", "parent", "key", "parent_key", "distance"]
    assert sheet["name"].tolist() == ["'=1+1" if name == "=1+1" else name for name in AWKWARD]
    assert parents_of(arborvec.read_csv(path)) == parents_of(tree)
    assert arborvec.evaluate_edges(tree, gold=path).f1["edge"]["f1"] == 1


def test_parquet(built):
    tree, path = built(".parquet")
    frame = pd.read_parquet(path).fillna("")
    assert dict(zip(frame["name"], frame["parent"], strict=True)) == parents_of(tree)


def test_json(built):
    tree, path = built(".json")
    content = json.loads(path.read_text("utf-8"))
    assert content["format"] == 1
    assert {row["name"]: row["parent"] or "" for row in content["entities"]} == parents_of(tree)


def test_graphml(built):
    tree, path = built(".graphml")
    edges = ElementTree.parse(path).findall(".//{*}edge")
    assert {(edge.get("source"), edge.get("target")) for edge in edges} == set(tree.edges())


def test_skos(built):
    tree, path = built(".ttl")
    asked = (
        "SELECT ?low ?high { ?c skos:broader ?p ; skos:prefLabel ?low . ?p skos:prefLabel ?high }"
    )
    assert {tuple(map(str, row)) for row in rdflib.Graph().parse(path).query(asked)} == set(
        tree.edges()
    )
    assert {pair[:2] for pair in read_pairs(path)} == set(tree.edges())
    assert set(arborvec.build(np.eye(len(AWKWARD)), names=AWKWARD, known=path).edges()) >= set(
        tree.edges()
    )


@pytest.mark.skipif(not shutil.which("rapper"), reason="raptor's rapper is not on PATH")
def test_skos_with_a_reader_other_than_rdflib(built):
    tree, path = built(".ttl")
    triples = subprocess.run(
        ["rapper", "-q", "-i", "turtle", path], capture_output=True, text=True, check=True
    ).stdout
    assert {json.loads(text) for text in re.findall(r'prefLabel> (".*") \.', triples)} == {
        "tree",
        *AWKWARD,
    }
    assert triples.count("#broader>") == len(tree.edges())


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not on PATH")
def test_dot(built):
    _, path = built(".dot")
    drawing = subprocess.run(["dot", "-Tsvg", path], capture_output=True, check=True).stdout
    assert {text.text for text in ElementTree.fromstring(drawing).findall(".//{*}text")} == set(
        AWKWARD
    )


def solr_rules(path):
    """As Lucene's SolrSynonymParser reads them: split at unescaped marks, then unescape."""

    def terms(side):
        return [
            re.sub(r"\\(.)", r"\1", term.strip()) for term in re.findall(r"(?:\\.|[^,\\])+", side)
        ]

    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    sides = [re.fullmatch(r"((?:\\.|[^=\\])+)=>(.*)", line).groups() for line in lines]
    return {tuple(terms(left)): terms(right) for left, right in sides}


def test_synonym_rules(built, tmp_path):
    tree, path = built(".txt")
    rules = solr_rules(path)
    assert all(child in rules[parent,] for child, parent in tree.edges())
    arborvec.build(pets(), tmp_path / "rules", format="synonyms", p=1)
    assert solr_rules(tmp_path / "rules")["dog",] == ["dog", "poodle", "hound", "toy_poodle"]


def test_a_bad_target_is_refused_before_the_work(tmp_path):
    for out, cause in ((tmp_path / "no" / "t.csv", "folder"), (tmp_path / "t.xyz", "--format")):
        with pytest.raises(arborvec.InputError, match=cause):
            arborvec.build("never read", out)
