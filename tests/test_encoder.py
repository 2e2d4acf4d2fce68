import hashlib
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import check_whole

import arborvec
from arborvec.loader.text import encoder as module
from arborvec.loader.text.encoder import SentenceEncoder, default_encoder
from arborvec.loader.text.vector_cache import TextCache

WORDS = ["tea", "green", "car", "fast", "mint", "query"]


def save_encoder(folder, words=WORDS):
    """A bag of words, which needs no download."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import BoW

    SentenceTransformer(modules=[BoW(words)]).save(str(folder), create_model_card=False)
    return folder


def save_transformer(folder):
    """A tiny BERT that reads eight tokens."""
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 8}
    config = BertConfig(vocab_size=16, num_hidden_layers=1, num_attention_heads=1, **sizes)
    BertModel(config).save_pretrained(folder)
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    SentenceTransformer(str(folder)).save(str(folder), create_model_card=False)
    return folder


def change_json(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.fixture
def bert(tmp_path):
    return save_transformer(tmp_path / "bert")


@pytest.fixture
def fetched(tmp_path, monkeypatch):
    """The files of the hub's model "own/bert", as a download leaves them."""
    module._model.cache_clear()
    repository = tmp_path / "hub" / "models--own--bert"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("b" * 40)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    return save_transformer(repository / "snapshots" / ("b" * 40))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def bow(tmp_path):
    return save_encoder(tmp_path / "bow")


def test_only_new_texts_are_encoded(bow, monkeypatch):
    first = SentenceEncoder.named(bow).encode(["green_tea", "car"])
    asked, run = [], module._run
    monkeypatch.setattr(module, "_run", lambda *given: asked.append(given[1]) or run(*given))
    second = SentenceEncoder.named(bow).encode(["car", "mint", "green tea", "mint"])
    assert asked == [["mint"]] and np.array_equal(second[[2, 0]], first)
    assert second[1].tolist() == second[3].tolist() == [0, 0, 0, 0, 1, 0]


def test_cached_texts_need_neither_torch_nor_the_network(tmp_path, monkeypatch):
    fetched = tmp_path / "hub" / "models--sentence-transformers--small"
    for file, text in (("refs/main", "a" * 40), (f"snapshots/{'a' * 40}/modules.json", "[]")):
        (fetched / file).parent.mkdir(parents=True)
        (fetched / file).write_text(text)
    (fetched / "snapshots" / ("a" * 40) / "model.safetensors").touch()
    TextCache("a" * 40).write(["tea"], np.array([[1.0, 2.0]]))
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    script = (
        "import sys; from arborvec.loader.text.encoder import SentenceEncoder; "
        "vectors = SentenceEncoder.named('small').encode(['tea']).tolist(); "
        "print([vectors, int('torch' in sys.modules)])"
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
    expected = SentenceEncoder.named(bow).encode(["tea"])
    TextCache(SentenceEncoder.named(bow).identity).path.write_bytes(b"junk" * 100)
    assert np.array_equal(SentenceEncoder.named(bow).encode(["tea"]), expected)
    assert caplog.text.count("Cannot use the cache") == 1


def test_a_folder_is_known_by_its_content(bow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encoder = SentenceEncoder.named("bow")
    saved = encoder.saved()
    assert encoder.name == str(bow)
    assert (
        SentenceEncoder.named(shutil.copytree(bow, tmp_path / "copy")).identity == encoder.identity
    )
    save_encoder(bow, WORDS[::-1])
    with pytest.raises(arborvec.StateError, match="has changed"):
        SentenceEncoder.restore(encoder.name, saved).encode(["tea"])
    assert SentenceEncoder.named(bow).encode(["tea"]).argmax() == len(WORDS) - 1
    shutil.rmtree(bow)
    with pytest.raises(arborvec.InputError, match="does not exist"):
        SentenceEncoder.restore(encoder.name, saved).encode(["tea"])


def test_e5_gets_its_prefix_except_in_format_1(tmp_path):
    encoder = SentenceEncoder.named(save_encoder(tmp_path / "e5-small-v2"))
    again, old = (SentenceEncoder.restore(encoder.name, saved) for saved in (encoder.saved(), None))
    assert [e.encode(["tea"])[0, -1] for e in (encoder, again, old)] == [1, 1, 0]
    assert encoder.identity == again.identity != old.identity
    assert SentenceEncoder.named("intfloat/multilingual-e5-large").prefix == "query: "
    assert not SentenceEncoder.named("intfloat/multilingual-e5-large-instruct").pinned_prefix


def test_the_default_follows_the_language():
    assert "multilingual" in default_encoder("deu").name
    assert "multilingual" not in default_encoder("eng").name


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "no vocabulary"),
        (lambda folder: (folder / "model.safetensors").write_text("version 1"), "cut short"),
        (
            lambda folder: change_json(
                folder / "config.json", model_type="own", auto_map={"AutoConfig": "own.Config"}
            ),
            "code of its own",
        ),
    ],
)
def test_a_broken_model_is_refused_before_anything_is_cached(bert, spoil, cause):
    spoil(bert)
    encoder = SentenceEncoder.named(bert)
    with pytest.raises(arborvec.InputError, match=cause):
        encoder.encode(["tea"])
    assert TextCache(encoder.identity).read(["tea"]) == [None]


def test_what_an_earlier_release_cached_is_not_trusted(bow):
    encoder = SentenceEncoder.named(bow)
    old = TextCache(encoder.identity)
    digest = hashlib.sha256(encoder.identity.encode()).hexdigest()[:16]
    old.path = old.path.with_name(f"{digest}.format1.sqlite")
    old.write(["tea"], np.ones((1, len(WORDS))))
    assert encoder.encode(["tea"]).sum() == 1


def test_a_whole_model_asks_nothing_of_the_hub(fetched, monkeypatch):
    asked = []

    def refuse(*address):
        asked.append(address)
        raise RuntimeError("There is no network.")

    monkeypatch.setattr("socket.getaddrinfo", refuse)
    assert SentenceEncoder.named("own/bert").encode(["tea"]).shape == (1, 8) and not asked


def test_a_broken_download_is_finished(fetched, monkeypatch):
    held, read = (fetched / "tokenizer.json").rename(fetched / "held"), module._read_model

    def with_hub(_name, revision):
        if revision:
            held.rename(fetched / "tokenizer.json")
        return read(str(fetched), None)

    monkeypatch.setattr(module, "_read_model", with_hub)
    assert not np.allclose(*SentenceEncoder.named("own/bert").encode(["tea", "car"]))


@pytest.mark.parametrize(
    ("prompts", "prefix"),
    [
        ({"query": "query: ", "passage": "fast: "}, "query: "),
        ({"query": "fast: ", "document": "car: ", "STS": "query: "}, "query: "),
        ({"query": "query: ", "document": ""}, ""),
    ],
)
def test_a_declared_prompt_is_used_unless_a_tree_was_made_without(bow, prompts, prefix):
    change_json(bow / "config_sentence_transformers.json", prompts=prompts)
    encoder = SentenceEncoder.named(bow)
    assert json.loads(encoder.saved())["prefix"] == prefix
    assert encoder.encode(["tea"])[0, -1] == bool(prefix)
    saved = json.dumps({"prefix": "", "revision": encoder.revision})
    assert SentenceEncoder.restore(encoder.name, saved).encode(["tea"])[0, -1] == 0


def test_cut_texts_are_counted(bert, caplog):
    SentenceEncoder.named(bert).encode(["tea " * 6, "car " * 7])
    assert "first 8 tokens of a text, so it cut 1, such as 'car" in caplog.text


def test_a_tree_follows_its_encoder_to_a_new_folder(db, bow, tmp_path):
    arborvec.load(["tea", "green tea", "car"], "t", encoder=str(bow), db=db)
    moved = bow.rename(tmp_path / "moved")
    with pytest.raises(arborvec.InputError, match="update --encoder"):
        arborvec.add(["fast car"], db=db)
    with pytest.raises(arborvec.InputError, match="are not those"):
        arborvec.update(encoder=save_encoder(tmp_path / "other", WORDS[::-1]), db=db)
    assert not arborvec.update(encoder=moved, db=db)["changes"]
    assert arborvec.add(["fast car"], db=db)["added"] == 1
    check_whole(db, "t")
