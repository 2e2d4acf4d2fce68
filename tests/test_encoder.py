import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arborvec
from arborvec.loader import encoder as module
from arborvec.loader.encoder import Encoder, default_encoder
from arborvec.loader.text_cache import TextCache

WORDS = ["tea", "green", "car", "fast", "mint", "query"]


def save_encoder(folder, words=WORDS):
    """A bag of words, which needs no download."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import BoW

    SentenceTransformer(modules=[BoW(words)]).save(str(folder), create_model_card=False)
    return folder


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def bow(tmp_path):
    return save_encoder(tmp_path / "bow")


def test_only_new_texts_are_encoded(bow, monkeypatch):
    first = Encoder.named(bow).encode(["green_tea", "car"])
    asked, run = [], module._run
    monkeypatch.setattr(module, "_run", lambda *given: asked.append(given[1]) or run(*given))
    second = Encoder.named(bow).encode(["car", "mint", "green tea", "mint"])
    assert asked == [["mint"]] and np.array_equal(second[[2, 0]], first)
    assert second[1].tolist() == second[3].tolist() == [0, 0, 0, 0, 1, 0]


def test_cached_texts_need_neither_torch_nor_the_network(tmp_path, monkeypatch):
    fetched = tmp_path / "hub" / "models--sentence-transformers--small"
    for file, text in (("refs/main", "a" * 40), (f"snapshots/{'a' * 40}/modules.json", "[]")):
        (fetched / file).parent.mkdir(parents=True)
        (fetched / file).write_text(text)
    TextCache("a" * 40).write(["tea"], np.array([[1.0, 2.0]]))
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = (
        "import sys; from arborvec.loader.encoder import Encoder; "
        "print([Encoder.named('small').encode(['tea']).tolist(), int('torch' in sys.modules)])"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", script])) == [[[1, 2]], 0]


def test_writers_at_once_lose_nothing():
    def write(first):
        for number in range(first, first + 20):
            TextCache("e").write([str(number)], np.full((1, 3), number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, (0, 10, 20, 30)))
    assert [row[0] for row in TextCache("e").read(list(map(str, range(50))))] == list(range(50))


def test_a_damaged_cache_only_warns(bow, caplog):
    expected = Encoder.named(bow).encode(["tea"])
    TextCache(Encoder.named(bow).identity).path.write_bytes(b"junk" * 100)
    assert np.array_equal(Encoder.named(bow).encode(["tea"]), expected)
    assert caplog.text.count("Cannot use the cache") == 1


def test_a_folder_is_known_by_its_content(bow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encoder = Encoder.named("bow")
    saved = encoder.saved()
    assert encoder.name == str(bow)
    assert Encoder.named(shutil.copytree(bow, tmp_path / "copy")).identity == encoder.identity
    save_encoder(bow, WORDS[::-1])
    with pytest.raises(arborvec.StateError, match="has changed"):
        Encoder.restore(encoder.name, saved).encode(["tea"])
    assert Encoder.named(bow).encode(["tea"]).argmax() == len(WORDS) - 1
    shutil.rmtree(bow)
    with pytest.raises(arborvec.InputError, match="does not exist"):
        Encoder.restore(encoder.name, saved).encode(["tea"])


def test_e5_gets_its_prefix_except_in_format_1(tmp_path):
    encoder = Encoder.named(save_encoder(tmp_path / "e5-small-v2"))
    again, old = (Encoder.restore(encoder.name, saved) for saved in (encoder.saved(), None))
    assert [e.encode(["tea"])[0, -1] for e in (encoder, again, old)] == [1, 1, 0]
    assert encoder.identity == again.identity != old.identity
    assert Encoder.named("intfloat/multilingual-e5-large").prefix == "query: "
    assert not Encoder.named("intfloat/multilingual-e5-large-instruct").prefix


def test_the_default_follows_the_language():
    assert "multilingual" in default_encoder("deu").name
    assert "multilingual" not in default_encoder("eng").name
