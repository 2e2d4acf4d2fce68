"""The default encoders in NumPy. They are fetched once, as they are for a user."""

import json
import subprocess
import sys

import numpy as np
import pytest

import arborvec
from arborvec.loader.text import encoder as module
from arborvec.loader.text.encoder import ENGLISH, MULTILINGUAL, SentenceEncoder
from arborvec.loader.text.numpy_bert import NumpyBert
from arborvec.loader.text.vector_cache import TextCache

pytestmark = pytest.mark.slow

TEXTS = [
    *("green tea", "black tea", "", "  two  spaces\n", "Crème Brûlée", "ÄPFEL", "東京タワー"),
    *("हिन्दी भाषा", "😀 ﬁ ①", "[SEP] <s> <mask>", "a\tb\x00c", "a long definition " * 100),
]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))


def fetched(name):
    """The model as sentence-transformers loads it, and its folder."""
    revision = SentenceEncoder.named(name).revision
    return module._model(name, revision, "cpu"), module._snapshot(name, revision)[1]


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The English model's download in another place, as links that a test may replace."""
    folder = fetched(ENGLISH)[1]
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    repository = module._downloads(ENGLISH)
    copied = repository / "snapshots" / ("c" * 40)
    for file in filter(lambda each: each.is_file(), folder.rglob("*")):
        (link := copied / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(copied.name)
    return copied


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
def test_the_vectors_are_those_of_sentence_transformers(name):
    model, folder = fetched(name)
    found = NumpyBert(folder).encode(TEXTS)
    assert found.dtype == np.float32
    assert np.abs(found - model.encode(TEXTS)).max() < 1e-5


def test_a_new_text_needs_neither_torch_nor_the_network(copy, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = (
        "import sys; from arborvec.loader.text.encoder import default_encoder; "
        "shape = default_encoder('eng').encode(['tea']).shape; "
        "print([*shape, len({'torch', 'httpx', 'scipy'} & sys.modules.keys())])"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", script])) == [1, 384, 0]


def test_torch_takes_over_for_much_text():
    encoder = SentenceEncoder.named(ENGLISH)
    assert encoder._loaded(["green tea"] * 5000).__class__.__name__ == "SentenceTransformer"
    assert isinstance(encoder._loaded(["green tea"] * 50), NumpyBert)


def test_cut_texts_are_counted(copy, caplog):
    SentenceEncoder.named(ENGLISH).encode(["tea " * 254, "car " * 255])
    assert "first 256 tokens of a text, so it cut 1, such as 'car" in caplog.text


def test_damaged_weights_are_refused_before_anything_is_cached(copy):
    (copy / "model.safetensors").unlink()
    (copy / "model.safetensors").write_text("version 1")
    encoder = SentenceEncoder.named(ENGLISH)
    with pytest.raises(arborvec.InputError, match="cut short"):
        encoder.encode(["tea"])
    assert TextCache(encoder.identity).read(["tea"]) == [None]


@pytest.mark.parametrize(
    ("file", "change"),
    [
        ("config.json", lambda read: read.update(hidden_act="relu")),
        ("1_Pooling/config.json", lambda read: read.update(pooling_mode_cls_token=True)),
        ("tokenizer.json", lambda read: read["model"].update(vocab={"[UNK]": 100})),
    ],
)
def test_another_kind_of_model_is_left_to_sentence_transformers(copy, file, change):
    change(read := json.loads((copy / file).read_bytes()))
    (copy / file).unlink()
    (copy / file).write_text(json.dumps(read))
    assert module._numpy_model(copy) is None
