import pytest
from rdflib import SKOS, BNode, Dataset, Graph, Literal, URIRef

from arborvec import InputError
from arborvec.exporters.writers import Export, write
from arborvec.loader.core.term_matches import match_terms
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.readers.taxonomy import read_taxonomy

TOOLS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix : <http://example.org/> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Tools"@en .
:tool skos:prefLabel "tool"@en, "Werkzeug"@de ; skos:topConceptOf :scheme ; skos:narrower :saw .
:saw skos:prefLabel "saw"@en, "Säge"@de ; skos:notation "02"^^:code ;
  skos:definition "It cuts."@en, "Sie sägt."@de .
:hack skos:prefLabel "metal saw"@en ; skos:altLabel "hacksaw"@en, "Bügelsäge"@de ;
  skos:broader :tool, :saw ; skos:related :drill .
:drill xl:prefLabel :label ; skos:broader :old .
:label xl:literalForm "drill"@en .
:old skos:prefLabel "borer"@en ; owl:deprecated true ; skos:broader :tool .
"""


def exported(tree, path):
    write(Export("t", tree), path, "skos")
    return Graph("SimpleMemory").parse(path)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        *(("t.ttl", "turtle"), ("t.skos", "turtle"), ("t.txt", "turtle"), ("t.n3", "n3")),
        *(("t.rdf", "xml"), ("t.xml", "pretty-xml"), ("t.owl", "xml"), ("t.nt", "nt")),
        *(("t.jsonld", "json-ld"), ("t.json", "json-ld"), ("t.nq", "nquads"), ("t.trig", "trig")),
    ],
)
def test_any_syntax(write, caplog, name, syntax):
    graph = Dataset() if syntax in ("nquads", "trig") else Graph()
    (graph.graph("urn:g") if isinstance(graph, Dataset) else graph).parse(data=TOOLS)
    tree = read_taxonomy(write(name, graph.serialize(format=syntax))).tree
    assert tree.names == ["drill", "metal saw", "saw", "tool"]
    assert (tree.ancestors("hacksaw"), tree.ancestors("drill")) == (["saw", "tool"], ["tool"])
    assert tree.also_under[1] == ("http://example.org/tool",) and tree.definitions[2] == "It cuts."
    assert "1 deprecated" in caplog.text


def test_lang_picks_the_label_and_any_label_matches(write):
    path = write("t.ttl", TOOLS)
    tree = read_taxonomy(path, lang="deu").tree
    assert tree.ancestors("metal saw") == ["Säge", "Werkzeug"]
    assert tree.definitions[tree.row("Säge")] == "Sie sägt."
    pairs, names = list(pairs_from(path)), ["werkzeug", "saw", "Bügelsäge"]
    found = match_terms((term for pair in pairs for term in pair.ends), names, names)
    assert {tuple(map(found.row, pair.ends)) for pair in pairs} > {(1, 0), (2, 1)}


def test_a_file_in_one_other_language_says_so(write):
    path = write("t.ttl", TOOLS.replace("@en", "@fr").replace("@de", "@it"))
    assert read_taxonomy(path).tree.settings.lang in ("fra", "ita")


def test_out_again_nothing_is_lost(write, tmp_path):
    found = exported(read_taxonomy(write("t.ttl", TOOLS)).tree, tmp_path / "out.ttl")
    assert not Graph().parse(data=TOOLS) - found


def test_an_edit_changes_only_its_own_language(write, tmp_path):
    tree = read_taxonomy(write("t.ttl", TOOLS)).tree
    names, definitions = ["auger", "hacksaw", "blade", "tool"], [None, None, "Sharp.", None]
    tree = tree.with_terms(names=names, definitions=definitions, aliases=[(), (), ("saw",), ()])
    found = exported(tree, tmp_path / "out.ttl")

    def said(concept, relation):
        return {
            each.n3() for each in found.objects(URIRef(f"http://example.org/{concept}"), relation)
        }

    assert said("saw", SKOS.prefLabel) == {'"blade"@en', '"Säge"@de'}
    assert said("saw", SKOS.definition) == {'"Sharp."@en', '"Sie sägt."@de'}
    assert (said("saw", SKOS.altLabel), said("hack", SKOS.altLabel)) == (
        {'"saw"@en'},
        {'"Bügelsäge"@de'},
    )
    assert (None, None, Literal("drill", "en")) not in found


@pytest.mark.slow
def test_the_astronomy_thesaurus_goes_in_and_out(data, tmp_path):
    path = data / "taxonomies/uat/raw/UAT.rdf"
    tree = read_taxonomy(path).tree
    assert (len(tree), len(tree.edges()) + sum(map(len, tree.also_under))) == (2275, 2645)
    assert sum(map(bool, tree.definitions)) == 894
    before, after = Graph("SimpleMemory").parse(path), exported(tree, tmp_path / "uat.ttl")

    def triples(graph):
        return {
            (subject, relation, frozenset(graph[value]) if isinstance(value, BNode) else value)
            for subject, relation, value in graph
            if not isinstance(subject, BNode)
        }

    assert triples(before) == triples(after)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.ttl", TOOLS[:-9], "Cannot read .* as SKOS"),
        ("t.ttl", "<urn:a> <urn:b> <urn:c> .", "no SKOS concepts"),
        (
            "t.ttl",
            TOOLS + ":saw skos:broader :x . :x skos:broader :y . :y skos:broader :x .",
            "cycle through",
        ),
        ("t.jsonld", '{"@context": ["context.json"], "@id": "a"}', "@context is elsewhere"),
    ],
)
def test_broken_files(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_taxonomy(write(name, content))
