import bz2
import gzip
import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

import arborvec
from arborvec import InputError
from arborvec.loader.readers.vectors import read_embeddings

NAMES, VECTORS = ["cat", "dog", "owl"], [[0.5, -1.0], [0.25, 2.0], [1.5, 0.0]]
CLEAN = "cat 0.5 -1\ndog 0.25 2\nowl 1.5 0\n"
TABLE = "name,d0,d1\ncat,0.5,-1\ndog,0.25,2\nowl,1.5,0\n"


def zipped(*members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in members:
            archive.writestr(member, CLEAN)
    return buffer.getvalue()


def binary(keys, ending):
    rows = (
        key + b" " + np.float32(v).tobytes() + ending for key, v in zip(keys, VECTORS, strict=True)
    )
    return b"3 2\n" + b"".join(rows)


def assert_clean(found):
    assert (found.names, found.vectors.tolist()) == (NAMES, VECTORS)


SAME_AS_CLEAN = {
    "glove.txt": CLEAN,
    "header.vec": "3 2\n" + CLEAN,
    "windows.txt": "\ufeff3 2\r\n\r\ncat 5e-1 -1 \r\n\r\ndog\t0.25  2\r\nowl 1.5 0",
    "v.txt.gz": gzip.compress(CLEAN.encode()),
    "v.txt.bz2": bz2.compress(CLEAN.encode()),
    "v.zip": zipped("v.txt", "__MACOSX/._v.txt"),
    "newlines.bin": binary([b"cat", b"dog", b"owl"], b"\n"),
    "packed.bin": binary([b"cat", b"dog", b"owl"], b""),
    "packed.bin.gz": gzip.compress(binary([b"cat", b"dog", b"owl"], b"")),
    "v.csv": TABLE,
    "v.csv.gz": gzip.compress(TABLE.encode()),
    "table.txt": TABLE,
    "v.tsv": TABLE.replace(",", "\t"),
    "bare.csv": TABLE.partition("\n")[2],
    "pandas.csv": TABLE.replace("name,d0,d1", ",0,1"),
    "german.csv": "My vectors;;\n;;\nNAME;D0;D1\ncat;0,5;-1\n;;\ndog;0,25;2\nowl;1,5;0\n",
    "extras.csv": ",title,price,e1,e2\n0,cat,9,0.5,-1\n1,dog,8,0.25,2\n2,owl,7,1.5,0\n",
    "shuffled.csv": "d10,name,d2\n-1,cat,0.5\n2,dog,0.25\n0,owl,1.5\n",
    "utf16.csv": TABLE.encode("utf-16"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "titled.csv": "Vectors, final\n" + TABLE,
    "lists.csv": 'Embedding,Name\n"[0.5, -1]",cat\n"[0.25 2]",dog\n"[1.5,0]",owl\n',
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_same_as_the_clean_file(write, name):
    assert_clean(read_embeddings(write(name, SAME_AS_CLEAN[name])))


@pytest.mark.parametrize("name", ["v.txt", "v.csv"])
@pytest.mark.parametrize(
    "key",
    [
        "new york",
        "route 66",
        "a\xa0b",
        "\xa0",
        "\u2009",
        "\x85",
        "a\u2028b",
        "null",
        "NA",
        "nan",
        "None",
        "true",
        "007",
        "1e5",
        "#tag",
    ],
)
def test_keys_stay_whole_and_stay_text(write, name, key):
    gap = " " if name == "v.txt" else ","
    rows = [gap.join([each, "0.5", "1.5"]) for each in (key, "b", "c")]
    assert read_embeddings(write(name, "\n".join(rows))).names == [key, "b", "c"]


BROKEN = {
    "cut.txt": (CLEAN + "bat 0.5", "cut.txt, line 4: it has 1 numbers, not 2"),
    "wide.txt": (CLEAN + "bat 0.125 0.5 1\n", "line 4: it has 3 numbers"),
    "nan.txt": (CLEAN + "bat nan 1\n", "line 4: .* nan or inf"),
    "inf.csv": (TABLE + "bat,inf,1\n", "line 5: .* nan or inf"),
    "hole.csv": (TABLE + "bat,,1\n", "line 5: a number is missing"),
    "comma.csv": (TABLE + "a,b,1,1\n", "line 5: it has 4 cells"),
    "units.csv": (TABLE.replace("\n", "\n-,cm,cm\n", 1), "line 2: 'cm' is not a number"),
    "points.csv": ("name;count;d0;d1\ncat;1.200;1;2\n", "thousands or decimals"),
    "sparse.txt": ("cat 1:0.5 7:1\n", "line 1: .* sparse"),
    "empty.txt": ("", "no entities"),
    "latin.txt": ("café 1 2\n".encode("latin-1"), "not UTF-8"),
    "utf16.csv": (TABLE.encode("utf-16-le"), "--encoding utf-16-le"),
    "cut.bin": (binary([b"cat", b"dog", b"owl"], b"")[:-3], "cut off"),
    "cut.txt.gz": (gzip.compress(CLEAN.encode())[:-9], "Cannot read"),
    "broken.npy": (b"\x93NUMPY\x01\x00\x02\x00{(", "as NumPy's"),
    "two.zip": (zipped("a.txt", "b.txt"), "holds 2 files"),
    "model.bin": (pickle.dumps(VECTORS), "is a pickle"),
    "long.txt": ("x" * 8200 + " 1 2\n", "over 7,000 bytes"),
    "huge.vec": ("9000000 2\n" + CLEAN, "over 5,000,000 entities"),
    "broad.vec": ("3 9000\n" + CLEAN, "limit is 8,192"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gets_its_cause(write, name):
    content, cause = BROKEN[name]
    with pytest.raises(InputError, match=cause):
        read_embeddings(write(name, content))


def test_a_stale_header_and_a_repeated_key_are_warned_of(write, caplog):
    assert_clean(read_embeddings(write("v.vec", "9 2\n" + CLEAN + "cat 7 7\n")))
    assert "says 9 rows, but there are 4" in caplog.text and "repeats 1 key;" in caplog.text


def test_names_that_end_in_numbers_are_not_taken_for_vectors(write):
    path = write("phones.txt", "iPhone 15 128\niPhone 15 256\nGalaxy S 24 128\nPixel 8 256\n")
    with pytest.raises(InputError, match="--input-format terms, or --input-format word2vec"):
        arborvec.build(path)
    assert arborvec.inspect(path, input_format="terms")["counts"]["entities"] == 4
    assert arborvec.inspect(path, input_format="word2vec")["counts"]["entities"] == 3


def test_a_row_of_totals_is_pointed_out(write, caplog):
    assert len(read_embeddings(write("v.csv", TABLE + "Total,2.25,1\n"))) == 4
    assert "line 5 is read too" in caplog.text


def test_a_binary_key_cut_inside_a_character(write, caplog):
    path = write("v.bin", binary([b"cat", "doé".encode()[:-1], b"owl"], b"\n"))
    assert read_embeddings(path).names == ["cat", "do\ufffd", "owl"]
    assert "broken UTF-8" in caplog.text


@pytest.mark.parametrize(("name", "start"), [("v.txt", CLEAN), ("v.csv", TABLE)])
def test_limit_stops_before_a_broken_row(write, name, start):
    assert_clean(read_embeddings(write(name, start + "cut"), limit=3))


def test_keep_comes_before_limit(write):
    assert (
        read_embeddings(write("v.txt", CLEAN), limit=2, keep=lambda n: n != "cat").names
        == NAMES[1:]
    )


def test_numpy_files(tmp_path, write):
    np.save(tmp_path / "v.npy", VECTORS)
    assert_clean(
        read_embeddings(tmp_path / "v.npy", names=write("n.txt", "\ufeffcat\r\ndog\r\nowl\r\n\r\n"))
    )
    for names, cause in ((None, "--names"), (write("two.txt", "a\nb\n"), "3 vectors but 2 names")):
        with pytest.raises(InputError, match=cause):
            read_embeddings(tmp_path / "v.npy", names=names)
    np.savez(tmp_path / "v.npz", names=NAMES, vectors=np.float16(VECTORS), power=[3, 2, 1])
    assert_clean(read_embeddings(tmp_path / "v.npz"))
    assert read_embeddings(tmp_path / "v.npz", limit=2).counts.tolist() == [3, 2]
    np.savez(tmp_path / "o.npz", names=np.array(NAMES, object), vectors=VECTORS)
    with pytest.raises(InputError, match="pickled"):
        read_embeddings(tmp_path / "o.npz")


@pytest.mark.parametrize("listed", [True, False])
def test_frames_and_parquet(tmp_path, listed):
    frame = (
        pd.DataFrame({"embedding": VECTORS})
        if listed
        else pd.DataFrame(VECTORS).rename(columns=str)
    )
    assert_clean(read_embeddings(frame.set_axis(NAMES)))
    frame = frame.assign(id=[7, 8, 9], title=NAMES, count=[1, 2, 3])
    frame.to_parquet(tmp_path / "v.parquet")
    for source in (frame, tmp_path / "v.parquet"):
        assert_clean(found := read_embeddings(source))
        assert (found.keys, found.counts.tolist()) == (["7", "8", "9"], [1, 2, 3])


def test_a_ragged_list_column_names_its_row():
    with pytest.raises(InputError, match="'b' has 1 numbers, not 2"):
        read_embeddings(pd.DataFrame({"name": ["a", "b"], "vector": [[1.0, 2.0], [1.0]]}))


def test_gensims_keyed_vectors():
    keyed = pytest.importorskip("gensim.models").KeyedVectors(2)
    keyed.add_vectors(NAMES, VECTORS)
    assert_clean(read_embeddings(keyed))


def test_python_objects():
    assert_clean(read_embeddings(dict(zip(NAMES, VECTORS, strict=True))))
    assert_clean(read_embeddings(np.array(VECTORS), names=NAMES))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("karate.embeddings", {}),
        ("lee_fasttext.vec", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_real_files_read_as_gensim_reads_them(data, name, options):
    gensim = pytest.importorskip("gensim.models")
    expected = gensim.KeyedVectors.load_word2vec_format(data / "vector-files" / name, **options)
    found = read_embeddings(data / "vector-files" / name)
    assert found.names == expected.index_to_key
    assert np.array_equal(found.vectors, expected.vectors)


def test_a_fasttext_model_is_refused_by_name(data):
    with pytest.raises(InputError, match="fastText model"):
        read_embeddings(data / "vector-files" / "crime-and-punishment.bin")


def test_a_spacy_folder(tmp_path):
    import msgpack

    vocab = tmp_path / "model" / "vocab"
    vocab.mkdir(parents=True)
    # Hashes as spaCy's documentation gives them.
    rows = {8566208034543834098: 1, 3197928453018144401: 0}
    (vocab / "key2row").write_bytes(msgpack.packb(rows))
    (vocab / "strings.json").write_text('["apple", "coffee"]')
    with (vocab / "vectors").open("wb") as stream:
        np.save(stream, np.eye(2))
    assert read_embeddings(tmp_path / "model").names == ["coffee", "apple"]
    for name, content in (("key2row", msgpack.packb({1: 2})), ("strings.json", b"[")):
        (vocab / name).write_bytes(content)
        with pytest.raises(InputError, match="is damaged"):
            read_embeddings(tmp_path / "model")
