"""Random edits of a random thesaurus. Its export must stay sound, and lose no IRI and no label.

ARBORVEC_SEEDS=20 runs 20 seeds.
"""

import os
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from public import whole
from rdflib import DCTERMS, OWL, RDF, SKOS, BNode, Graph, Literal, Namespace, URIRef
from rdflib.collection import Collection
from rdflib.compare import isomorphic
from skosify import check

import arborvec

X, OTHER = Namespace("http://example.org/"), Namespace("http://other.org/")
LABELS = SKOS.prefLabel, SKOS.altLabel, SKOS.hiddenLabel
# So few that edits often make two labels, or two matches, meet.
WORDS = ["ash", "elm", "fir", "oak", "yew", "box"]
MATCHES = SKOS.exactMatch, SKOS.broadMatch, SKOS.narrowMatch, SKOS.relatedMatch


def thesaurus(random, size=24):
    graph, concepts = Graph(), [X[f"c{number}"] for number in range(size)]
    graph.add((X.scheme, RDF.type, SKOS.ConceptScheme))
    for number, concept in enumerate(concepts):
        graph.add((concept, RDF.type, SKOS.Concept))
        graph.add((concept, SKOS.prefLabel, Literal(f"tree {number}", "en")))
        graph.add((concept, SKOS.notation, Literal(f"N{number}")))
        graph.add((concept, random.choice(MATCHES), OTHER[random.choice(WORDS[:2])]))
        for language, kinds in (("en", LABELS[1:]), ("de", LABELS)):
            for kind, word in zip(kinds, random.sample(WORDS, len(kinds)), strict=True):
                if random.random() < 0.6:
                    graph.add((concept, kind, Literal(word, language)))
        if number < 3:
            graph.add((concept, SKOS.topConceptOf, X.scheme))
        for parent in random.sample(concepts[:number], random.randint(1, 2)) if number > 2 else ():
            graph.add((concept, SKOS.broader, parent))
    for one, other in (random.sample(concepts, 2) for _ in range(size * 2)):
        if not any(
            b in graph.transitive_objects(a, SKOS.broader) for a, b in ((one, other), (other, one))
        ):
            graph.add((one, SKOS.related, other))
    for concept in random.sample(concepts[3:], 2):
        graph.add((concept, OWL.deprecated, Literal(True)))
    graph.add((X.list, RDF.type, SKOS.OrderedCollection))
    graph.add((X.list, SKOS.memberList, Collection(graph, BNode(), concepts[::2]).uri))
    return graph


def edit_at_random(random, db, source):
    """One command, which may be refused. Gives its name."""
    nodes = whole(db, "t")
    one, other = map(arborvec.Key, random.sample(sorted(nodes), 2))
    word, node = random.choice(WORDS), nodes[one.text]
    parent = arborvec.Key(random.choice([node["parent"], *node["also_under"]]))
    commands = {
        "move": lambda: arborvec.move(one, random.choice([other, other, ""]), db=db),
        "merge": lambda: arborvec.merge(one, other, db=db),
        "merge up": lambda: arborvec.merge(one, parent, db=db),
        "merge down": lambda: arborvec.merge(parent, one, db=db),
        "remove": lambda: arborvec.remove(one, db=db),
        "rename": lambda: arborvec.rename(one, word, keep_alias=True, db=db),
        "alias": lambda: arborvec.edit(one, alias=word, definition=word, db=db),
        "label": lambda: arborvec.edit(one, label={"de": word}, db=db),
        "also under": lambda: arborvec.edit(one, also_under=other, db=db),
        "not under": lambda: arborvec.edit(one, not_under=parent, db=db),
        "category": lambda: arborvec.category(word, other, members=[one], db=db),
        "update": lambda: arborvec.update(source, db=db),
    }
    name = random.choice(sorted(commands))
    with suppress(arborvec.InputError):
        commands[name]()
    return f"{name} {one.text} {other.text} {parent.text} {word}"


def assert_sound(graph, source, keys):
    retired = set(graph.subjects(OWL.deprecated, None))
    concepts = set(graph.subjects(RDF.type, SKOS.Concept))
    assert concepts >= set(source.subjects(RDF.type, SKOS.Concept)) and len(
        concepts - retired
    ) == len(keys)
    for concept in concepts:
        labels = Counter(text for kind in LABELS for text in graph.objects(concept, kind))
        languages = Counter(text.language for text in graph.objects(concept, SKOS.prefLabel))
        assert max(labels.values()) == max(languages.values()) == languages["en"] == 1, concept
        matches = Counter(iri for kind in MATCHES for iri in graph.objects(concept, kind))
        assert all(matches[iri] == 1 for iri in graph.objects(concept, SKOS.exactMatch)), concept
    for concept in concepts - retired:
        assert ((concept, SKOS.broader, None) in graph) != (
            (concept, SKOS.topConceptOf, None) in graph
        )
    ours = retired - set(source.subjects(OWL.deprecated, None))
    assert not [triple for triple in graph if triple[2] in ours]
    for concept in ours:
        if heir := graph.value(concept, DCTERMS.isReplacedBy):
            assert (heir, SKOS.notation, source.value(concept, SKOS.notation)) in graph or (
                concept,
                None,
                None,
            ) not in source
    linked = {o for o in graph.objects() if isinstance(o, URIRef) and str.startswith(o, str(X))}
    assert linked <= set(graph.subjects())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("ARBORVEC_SEEDS", "2"))))
def test_after_any_edits_the_export_is_sound(db, tmp_path, caplog, seed):
    random, path, steps = Random(seed), tmp_path / "source.ttl", []
    (source := thesaurus(random)).serialize(path)
    arborvec.import_tree(path, "t", db=db)
    try:
        for _ in range(24):
            steps.append(edit_at_random(random, db, path))
            graph = Graph().parse(arborvec.export(tmp_path / "out.ttl", db=db))
            assert_sound(graph, source, whole(db, "t"))
            caplog.clear()
            for condition in (
                check.hierarchy_cycles,
                check.disjoint_relations,
                check.label_overlap,
            ):
                condition(graph)
            check.preflabel_uniqueness(graph, "shortest")
            assert not caplog.messages
    except BaseException as error:
        error.add_note("\n".join(["The steps:", *steps]))
        raise
    arborvec.import_tree(tmp_path / "out.ttl", "copy", db=db)
    assert isomorphic(Graph().parse(arborvec.export(tmp_path / "copy.ttl", "copy", db=db)), graph)
