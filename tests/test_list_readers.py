import pytest

from arborvec import InputError
from arborvec.loader.core.pairs import Pair
from arborvec.loader.readers.links import read_links
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.readers.terms import read_terms


def titled(graph):
    return {(graph.titles[source], graph.titles[target]) for source, target in graph.links}


@pytest.mark.parametrize(
    "content",
    [
        "# Directed graph\n# FromNodeId\tToNodeId\n\na\tb\nb\tc\n",
        "a b\nb  c\n",
        "a,b,0.5\nb,c,2\n",
        "a\tb\rb\tc\r",
        "\ufeffSource;Target\r\na;b\r\n;\r\nb;c\r\n",
        "My links\n\nweight,Target,Source\n1,b,a\n1,c,b\n",
    ],
)
def test_link_lists_like_the_clean_one(write, content):
    assert titled(read_links(write("links.txt", content))) == {("a", "b"), ("b", "c")}


def test_titles(write):
    path = write("l.tsv", 'C#\tSymphony #5\n%C3%85land\tNew_York\n100% Love\t"Weird Al" Y\n')
    expected = {("C#", "Symphony #5"), ("Åland", "New York"), ("100% Love", '"Weird Al" Y')}
    assert titled(read_links(path)) == expected


def test_loops_and_repeats_are_dropped_and_counted(write, caplog):
    assert titled(read_links(write("l.txt", "a b\na a\na b\na b\n"))) == {("a", "b")}
    assert "1 self-loop and 2 repeated" in caplog.text


@pytest.mark.parametrize(
    "names",
    [
        'Id,Name\n1,Jo Lee\n2,Jo Lee\n3,"Al, Jr"\n',
        "1 Jo Lee\n2 Jo Lee\n3 Al, Jr\n",
        "1\tJo_Lee\n2\tJo Lee\n3\tAl, Jr\n",
    ],
)
def test_two_pages_may_share_a_name(write, names):
    graph = read_links(write("l.txt", "1 2\n2 3\n"), write("n.txt", names))
    assert (graph.ids, graph.titles) == (["1", "2", "3"], ["Jo Lee", "Jo Lee", "Al, Jr"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [("a b\nc d\ne\n", "line 3"), ("new york paris\n", "tabs"), ("# only\n", "no links")],
)
def test_broken_link_lists(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_links(write("l.txt", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.tsv", "sea cow\tanimal\n"),
        ("p.csv", "Parent;Child\nanimal;sea cow\n"),
        ("p.tsv", "sea cow\tanimal\tTrue\nanimal\tsea cow\tFalse\n"),
        ("p.tsv", "sea cow\tanimal\ta remark\n"),
        ("p.taxo", "0\tsea cow\tanimal\n"),
        ("tree.csv", "name,parent,depth\nanimal,,1\nsea cow,animal,2\n"),
        (
            "bless.txt",
            (
                "sea cow-n\tx\thyper\tanimal-n\nsea cow-n\tx\tattri\tbig-j\nsea "
                "cow-n\tx\tmero\tfin-n\n"
            ),
        ),
        (
            "p.nt",
            (
                "# note\n<http://e.org/resource/sea_cow_(zoology)> <http://e.org/gold/hypernym> "
                '"animal"@en .\n'
            ),
        ),
        (
            "p.ttl",
            "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
            '<urn:1> s:prefLabel "Tier"@de, "animal"@en ; s:narrower <urn:2> . <urn:2> '
            's:prefLabel "sea cow" .',
        ),
    ],
)
def test_pair_files(write, name, content):
    assert [p[:2] for p in pairs_from(write(name, content)) if p.true] == [("sea cow", "animal")]


@pytest.mark.parametrize("first", [("dog", "entity"), ("parent", "person"), ("genus", "group")])
def test_a_first_pair_of_words_that_are_also_headings(write, first):
    path = write("p.tsv", "\t".join(first) + "\ncat\tanimal\nowl\tanimal\n")
    assert [pair[:2] for pair in pairs_from(path)] == [first, ("cat", "animal"), ("owl", "animal")]


def test_triples_are_streamed(write):
    line = "<http://e.org/resource/A> <http://e.org/ns#type> <http://e.org/ontology/SoccerClub> .\n"
    pairs = pairs_from(write("p.nt", line + "not a triple\n"))
    assert next(pairs) == Pair("A", "Soccer Club")
    with pytest.raises(InputError, match="line 2"):
        next(pairs)


def test_public_files(data):
    def true_pairs(path):
        return [pair for pair in pairs_from(data / path) if pair.true]

    assert len(true_pairs("bless/BLESS.txt")) == 1337
    assert len(true_pairs("lhd/gs3-toDBpedia2014.nt")) == 1033
    shapes = {pair[:2] for pair in true_pairs("lhd/readme_examples.nt")}
    assert shapes >= {
        ("Chile", "Country"),
        ("Angela Merkel", "Politician"),
        ("Angela Salem", "Fußballspielerin"),
    }
    assert true_pairs("semeval2018/1A.english.trial.data.txt")[0] == Pair("dirham", "monetary unit")
    assert len(true_pairs("texeval2/science.taxo")) == 465
    assert "Åland" in read_links(data / "wikispeedia/links.tsv").titles


@pytest.mark.parametrize(
    ("name", "content", "counts"),
    [
        ("t.txt", "salt, coarse\n\nWindows 10\nsoap\n", None),
        ("t.txt", "salt, coarse\t3\nWindows 10\t2\nsoap\t1\n", [3, 2, 1]),
        ("t.csv", 'Term\n"salt, coarse"\nWindows 10\nsoap\n', None),
        (
            "t.csv",
            'Count,Term\n"1,200,000","salt, coarse"\n2,Windows 10\n1,soap\n',
            [1_200_000, 2, 1],
        ),
    ],
)
def test_term_lists(write, name, content, counts):
    (terms,) = read_terms(write(name, content))
    assert terms.names == ["salt, coarse", "Windows 10", "soap"]
    assert (terms.counts if counts is None else terms.counts.tolist()) == counts
