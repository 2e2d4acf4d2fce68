"""The real WordNet and the published figures, on a server of their own."""

import hashlib
import runpy
import tarfile
from pathlib import Path

import nltk
import numpy as np
import pytest
from support import cypher

import arborvec
from arborvec import settings
from arborvec.evaluation import lca
from arborvec.evaluation.truth import choose_truth
from arborvec.loader.store.records import TreeRecord, require
from arborvec.loader.text.wordnet import open_reader, read_wordnet

COUNTS = "RETURN COUNT { () } AS nodes, COUNT { ()-->() } AS relationships"


def need_corpus(*names):
    """Skip unless NLTK has one of these corpora already, wherever it keeps them."""
    folders = [*nltk.data.path, settings.cache() / "nltk_data"]
    copies = [f"corpora/{name}{ending}" for name in names for ending in ("", ".zip")]
    if not any(Path(folder, copy).exists() for folder in folders for copy in copies):
        pytest.skip(f"NLTK lacks {names[0]}: run `python -m nltk.downloader {names[0]}`")


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    need_corpus("wordnet")
    server = arborvec.LocalServer(tmp_path_factory.mktemp("real"))
    try:
        with arborvec.connect(server.start().uri, "neo4j", server.password) as db:
            arborvec.load(arborvec.sample_path(), "sample", search="exact", db=db)
            assert arborvec.import_wordnet(db=db) == {
                "lang": "eng",
                "synsets": 95_882,
                "words": 126_503,
            }
            yield db
    finally:
        server.stop()


def test_annoy_finds_the_exact_parents():
    exact, annoy = (arborvec.build(arborvec.sample_path(), search=s) for s in ("exact", "annoy"))
    assert np.mean(exact.parents == annoy.parents) >= 0.98


def test_importing_again_changes_nothing(real):
    before = cypher(real, COUNTS)
    arborvec.import_wordnet(db=real)
    assert cypher(real, COUNTS) == before
    assert (
        "domesticated"
        in cypher(real, "MATCH (s:Synset {name: 'dog.n.01'}) RETURN s.gloss AS g")[0]["g"]
    )


def test_the_reference_figures(data, real):
    arborvec.load(data / "words/en-10k.npz", "en", search="exact", db=real)
    scores = arborvec.evaluate_edges("en", db=real)
    measures = (scores.directed, scores.reversed, scores.undirected, scores.one_hop, scores.synonym)
    assert scores.edges == 9963
    assert measures == pytest.approx((0.1120, 0.0448, 0.1515, 0.0873, 0.1035), abs=0.001)
    assert scores.constant_parent == "abstraction"
    assert scores.baselines["constant"].directed == pytest.approx(0.366, abs=0.001)
    truth = choose_truth(real, require(real, TreeRecord, "en"))
    for options, directed in (({"order": "ascending"}, 0.0384), ({"power": "pca"}, 0.0681)):
        tree = arborvec.build(data / "words/en-10k.npz", search="exact", **options)
        assert truth.shares(tree.edges()).directed == pytest.approx(directed, abs=0.001)


def test_cypher_and_nltk_agree_on_lowest_common_hypernyms(real):
    wordnet, tree = open_reader(), arborvec.read("sample", db=real)
    pairs = [
        *tree.edges()[::60],
        *zip(tree.keys[::70], tree.keys[35::70], strict=False),
        ("policeman", "chef"),
    ]

    def senses(word):
        return [s for s in wordnet.synsets(word) if s.pos() in "nv" and word in s.lemma_names()]

    verdicts = lca.judge_pairs(choose_truth(real, require(real, TreeRecord, "sample")), pairs)
    assert len(verdicts) == len(pairs) and verdicts[-1]["synsets"] == ["person.n.01"]
    for (a, b), verdict in zip(pairs, verdicts, strict=True):
        lowest = {h for x in senses(a) for y in senses(b) for h in x.lowest_common_hypernyms(y)}
        deepest = [h for h in lowest if h.max_depth() == max(each.max_depth() for each in lowest)]
        assert sorted(verdict["synsets"]) == sorted(h.name() for h in deepest)
        assert verdict["lca"] == (tree.lca([a], [b])[0] or "")
        assert verdict["strict"] == any(verdict["lca"] in h.lemma_names() for h in deepest)


def test_another_language(real):
    need_corpus("omw-1.4", "omw-2.0")
    arborvec.import_wordnet("cmn", db=real)
    assert not any("+" in word for word in read_wordnet("cmn").words)
    vectors = {
        "zzz": [0, 1, 1],
        "动物": [1, 0, 0],
        "狗": [1, 0.1, 0],
        "石头": [0, 0, 1],
        "猫": [0, 1, 0],
    }
    tree = arborvec.load(
        vectors, "zh", lang="cmn", within="wordnet", limit=3, power="zipf", db=real
    )
    assert tree.names == ["动物", "狗", "石头"]
    assert arborvec.evaluate_edges("zh", db=real).directed == 1
    with pytest.raises(arborvec.InputError, match=r"It has: .*cmn, .*eng, .*fra"):
        arborvec.import_wordnet("Welsh", db=real)


def test_fetching_keeps_only_the_expected_files(tmp_path, write, capsys):
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "fetch_data.py"))
    source, checksum = write("source.tsv", "a\tb\n"), hashlib.sha256(b"a\tb\n").hexdigest()[:16]
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as archive:
        archive.add(source, "set/links.tsv")
    download, packed = script["Download"], (tmp_path / "set.tar.gz").as_uri()
    files = {
        "gone.tsv": download((tmp_path / "gone").as_uri()),
        "changed.tsv": download(source.as_uri(), "0" * 16),
        "links/links.tsv": download(packed, checksum, "set/links.tsv"),
    }
    assert script["fetch"](tmp_path / "data", files) == ["gone.tsv", "changed.tsv"]
    assert [path.read_text() for path in (tmp_path / "data").rglob("*.tsv")] == ["a\tb\n"]
    assert "not the version" in capsys.readouterr().err
