import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from arborvec import InputError
from arborvec.loader.core.options import ColumnChoice
from arborvec.loader.readers import vectors
from arborvec.loader.readers.links import read_links
from arborvec.loader.readers.pairs import pairs_from
from arborvec.loader.readers.vectors import read_embeddings, read_source

NAMES, VECTORS = ["cat", "dog", "owl"], [[0.5, -1.0, 3.0], [0.25, 2.0, 0.0], [1.5, 0.0, 1.0]]
OTHERS = {"price": [3.5, 9, 4], "n_tokens": [5, 1, 7], "sizes": [[1, 2], [3], [4, 5, 6, 7]]}


def assert_clean(found):
    assert (found.names, found.vectors.tolist()) == (NAMES, VECTORS)


PRINTED = {
    "json": json.dumps,
    "numpy": lambda row: str(np.array(row)),
    "numpy's repr": lambda row: repr(np.float32(row)),
    "scalars": lambda row: str(list(np.float32(row))),
    "torch": lambda row: f"tensor({row}, device='cuda:0', grad_fn=<SelectBackward0>)",
    "nested": lambda row: str([row]),
    "postgres": lambda row: "{" + ",".join(map(str, row)) + "}",
}


@pytest.mark.parametrize("form", PRINTED)
def test_a_vector_held_as_text(tmp_path, form):
    frame = pd.DataFrame({"name": NAMES, "embedding": map(PRINTED[form], VECTORS)} | OTHERS)
    frame.to_csv(tmp_path / "v.csv")
    frame.to_parquet(tmp_path / "v.parquet")
    frame.to_excel(tmp_path / "v.xlsx")
    for source in (frame, *tmp_path.iterdir()):
        assert_clean(read_source(source))


ARROW = {
    "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(np.float32(VECTORS)),
    "nested": [[row] for row in VECTORS],
    "fixed": pa.array(VECTORS, pa.list_(pa.float32(), 3)),
    "spark": [
        {"type": 1, "size": None, "indices": None, "values": VECTORS[0]},
        {"type": 0, "size": 3, "indices": [0, 1], "values": VECTORS[1][:2]},
        {"type": 1, "size": None, "indices": None, "values": VECTORS[2]},
    ],
}


@pytest.mark.parametrize("form", ARROW)
def test_arrows_types_in_a_file_and_in_a_folder_of_parts(tmp_path, form):
    table = pa.table({"word": NAMES, "vector": ARROW[form]} | OTHERS)
    parquet.write_table(table, tmp_path / "part-0.parquet")
    assert_clean(read_source(tmp_path / "part-0.parquet"))
    for part in range(3):
        parquet.write_table(table.slice(part, 1), tmp_path / f"part-{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert_clean(read_source(tmp_path))
    assert_clean(read_source(table))


def test_unrelated_structs_and_lists_are_left_alone(tmp_path):
    frame = pd.DataFrame(VECTORS).add_prefix("dim_").assign(name=NAMES, **OTHERS)
    frame.assign(cost=[{"amount": 1.5}] * 3, place=[[1.5, 2.5]] * 3).to_parquet(tmp_path / "v")
    assert_clean(read_source(tmp_path / "v"))


def test_json_lines_whose_rows_differ(write):
    rows = [
        {"id": 7, "name": name, "embedding": row} for name, row in zip(NAMES, VECTORS, strict=True)
    ]
    rows[1] |= {"id": "x", "definition": "barks", "aliases": ["hound"]}
    rows[2] |= {"id": 2**70}
    assert_clean(found := read_source(write("v.txt", "\n".join(map(json.dumps, rows)))))
    assert (found.keys, found.texts[1]) == (["7", "x", str(2**70)], "dog: barks")
    assert found.aliases == [(), ("hound",), ()]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (str(np.zeros(2000)), "printed with '...'"),
        ("[[1, 2], [3, 4]]", "matrix"),
        ("(9,[0,4],[1.0,2.0])", "sparse"),
        ("AACAPw==", "not a number"),
        (b"\0\1", "raw bytes"),
        (None, "is empty"),
    ],
)
def test_a_column_called_embedding_is_the_vector_or_is_refused_by_name(cell, cause):
    with pytest.raises(InputError, match=f"'embedding', the vector of 'cat' .*{cause}"):
        read_source(pd.DataFrame({"name": NAMES, "embedding": [cell] * 3} | OTHERS))


MESSAGES = {"text": [f"message {n}" for n in range(9)], "label": list("aaabbbccc")}
DOUBTS = [
    (MESSAGES, "'text', 'label'.*--name-column", {"name": "text"}),
    (
        {"title": MESSAGES["label"], "heading": MESSAGES["text"]},
        "'title' has only 3 .*--key-column, from 'heading'",
        {"key": "heading"},
    ),
    ({"id": [1] * 9, "name": MESSAGES["text"]}, "'id' has only 1", {"key": "name", "name": "name"}),
    (
        {"name": MESSAGES["text"], "a_vector": [[1.0, 2]] * 9, "b_vector": [[3.0, 4]] * 9},
        "'a_vector', 'b_vector'.*--vector-column",
        {"vector": "B Vector"},
    ),
    (
        {"name": MESSAGES["text"], "sweet": [0.5] * 9, "sour": [1.5] * 9},
        "'sweet', 'sour'.*--vector-column",
        {"vector": "sweet,sour"},
    ),
]


@pytest.mark.parametrize(("columns", "cause", "choice"), DOUBTS)
def test_a_doubt_stops_and_a_flag_settles_it(tmp_path, columns, cause, choice):
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    for source in (pd.DataFrame(columns), tmp_path / "t.csv"):
        with pytest.raises(InputError, match=cause):
            read_source(source)
        assert len(read_source(source, columns=ColumnChoice(**choice))) == 9
        with pytest.raises(InputError, match="no column 'nope' for --count-column"):
            read_source(source, columns=ColumnChoice(**choice, count="nope"))


def test_a_header_in_another_language_is_found_by_the_flags(write):
    path = write("t.csv", "Meine Liste\nMarke;Ware;Text dazu\nAcme;Säge;sägt\nAcme;Axt;\n")
    found = read_source(path, columns=ColumnChoice(name="ware", definition="Text dazu"))
    assert found.texts == ["Säge: sägt", "Axt"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "cat\ndog\nowl\n"),
        ("t.txt", "cat\ndog\t2\nowl\t1\n"),
        ("t.csv", "cat,3\ndog,2\nowl,1\n"),
        (
            "t.csv",
            ",Name,price,stock,score_1,score_2\n0,cat,1.5,2,1,1\n1,dog,2,3,1,1\n2,owl,4,5,1,1\n",
        ),
        ("t.json", json.dumps(NAMES)),
    ],
)
def test_terms_are_told_from_vectors_and_get_the_default_encoder(write, monkeypatch, name, content):
    class Lengths(str):
        def encode(self, texts):
            return np.float32([[len(text)] for text in texts])

    monkeypatch.setattr(vectors, "default_encoder", Lengths)
    for source in (write(name, content), NAMES, np.array(NAMES), pd.Series(NAMES, [7, 8, 9])):
        found = read_embeddings(source, lang="deu")
        assert (found.names, found.vectors.tolist(), found.encoder) == (NAMES, [[3]] * 3, "deu")


@pytest.mark.parametrize(
    "names",
    [
        'id,Name,price\n1,"Lee, Jo",2\n2,dog,3\n3,#owl,4\n',
        '"Lee, Jo"\n"dog"\n"#owl"\n',
        "name\nLee, Jo\ndog\n#owl\n",
        np.array(["Lee, Jo", "dog", "#owl"]),
        pd.Series(["Lee, Jo", "dog", "#owl"], [5, 6, 7]),
    ],
)
def test_names_for_a_matrix(tmp_path, write, names):
    np.savez(tmp_path / "v.npz", vectors=VECTORS)
    names = write("names.txt", names) if isinstance(names, str) else names
    assert read_source(tmp_path / "v.npz", names=names).names == ["Lee, Jo", "dog", "#owl"]


def test_counts_as_text_and_half_a_character():
    frame = pd.DataFrame({"name": NAMES, "vector": VECTORS, "count": ["3", None, "1e3"]})
    assert read_embeddings(frame).counts.tolist() == [3, 0, 1000]
    assert read_embeddings(frame, counts=pd.Series({"dog": "2"})).counts.tolist() == [0, 2, 0]
    with pytest.raises(InputError, match="row 1: the count 'many'"):
        read_embeddings(frame.assign(count="many"))
    with pytest.raises(InputError, match="'dog', the count 'many'"):
        read_embeddings(frame, counts={"dog": "many"})
    with pytest.raises(InputError, match="not valid Unicode"):
        read_embeddings(np.eye(2), names=["a", "b\ud800"])


def test_no_row_vanishes_and_the_header_decides_the_separator(write):
    names = ["#banana", "```py", "apple ", "Fruit &amp; veg; more"]
    table = write("v.csv", "name,d0,d1\n" + "".join(f"{name},1,2\n" for name in names))
    assert read_source(table).names == names
    rows = "".join(f"{name},Fruit &amp; veg\n" for name in names)
    for header in ("", "# A comment\n", "child,parent\n"):
        assert [pair.hyponym for pair in pairs_from(write("p.csv", header + rows))] == names
    assert len(read_links(write("l.csv", "source,target\n" + rows)).links) == 4
