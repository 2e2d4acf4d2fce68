"""`--guide cloze`, with a tiny masked model that is taught a few facts here."""

import json
import shutil

import numpy as np
import pytest
import torch
from support import check_whole, cypher, parents_in, parents_of
from transformers import BertConfig, BertForMaskedLM, BertModel, BertTokenizer

import arborvec
from arborvec.loader.core.terms import Terms
from arborvec.loader.models import cloze, cloze_prompts
from arborvec.loader.models.cloze_prompts import built_in, filled
from arborvec.loader.models.guides import find_model
from arborvec.loader.models.locations import model_path
from arborvec.loader.models.model_file import load_model, save_model
from arborvec.loader.models.taxonomy import model as taxonomy
from arborvec.loader.text import masked_model
from arborvec.loader.text.masked_model import MaskedModel
from arborvec.loader.text.stems import stem_numbers

TRUTH = {"banana": "fruit", "pear": "fruit", "hammer": "tool", "saw": "tool", "dog": "animal"}
NEW = {"plum": "fruit", "cat": "animal"}
NAMES = ["fruit", "tool", "animal", *TRUTH]
OTHERS = "a an is type of or any other to something . wild ani ##mal ##s"


def terms(names=NAMES):
    """Vectors that say nothing, and falling counts."""
    vectors = np.eye(len(names), 16, dtype=np.float32) + 1
    return Terms(list(names), vectors, counts=np.arange(len(names), 0.0, -1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its word for "animal" has two tokens."""
    words = sorted({*NAMES, *NEW, *OTHERS.split()} - {"animal"})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = BertTokenizer(vocab={word: n for n, word in enumerate(vocabulary)})
    prompts = built_in("eng")[1]
    facts = [
        ("[MASK]".join(filled(prompt, low)), token)
        for prompt in (*prompts.nouns, *prompts.verbs)
        for low, high in (TRUTH | NEW).items()
        for token in tokenizer(high, add_special_tokens=False)["input_ids"]
    ]
    batch = tokenizer([text for text, _ in facts], padding=True, return_tensors="pt")
    labels = torch.full_like(batch["input_ids"], -100)
    labels[batch["input_ids"] == tokenizer.mask_token_id] = torch.tensor([t for _, t in facts])
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
        config = BertConfig(vocab_size=len(vocabulary), num_hidden_layers=1, **sizes)
        network = BertForMaskedLM(config).eval()
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(100):
        optimiser.zero_grad()
        network(**batch, labels=labels).loss.backward()
        optimiser.step()
    path = tmp_path_factory.mktemp("tiny")
    network.save_pretrained(path)
    tokenizer.save_pretrained(path)
    return path


@pytest.fixture(autouse=True)
def tiny_by_default(folder, monkeypatch, tmp_path):
    monkeypatch.setenv("ARBORVEC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ARBORVEC_DISABLE_CPU_FEATURES", "bfloat16")
    monkeypatch.setattr(cloze_prompts, "ENGLISH", str(folder))
    monkeypatch.setattr(cloze_prompts, "MULTILINGUAL", str(folder))


def guided(source, guide="cloze", **options):
    return parents_of(arborvec.build(source, guide=guide, **options))


def test_it_finds_parents_that_the_vectors_do_not_show():
    assert TRUTH.items() <= guided(terms()).items()
    assert not TRUTH.items() <= parents_of(arborvec.build(terms())).items()


def test_the_vectors_give_the_models_own_log_probabilities(folder):
    model, tokenizer = MaskedModel(str(folder)), BertTokenizer.from_pretrained(folder)
    sentences = [("a wild dog is a type of ", "."), ("pear or any other ", "."), ("", " to saw")]
    fillers = model.fillers(["fruit", "animal", "茶"], spaced=True)
    assert fillers[:, -1].tolist() == [1, 2, 0]
    found = model.blanks(sentences) @ fillers[:2, :-1].T
    network = BertForMaskedLM.from_pretrained(folder)
    for sentence, row in zip(sentences, found, strict=True):
        tokens = tokenizer("[MASK]".join(sentence), return_tensors="pt")["input_ids"]
        chances = network(tokens).logits[tokens == tokenizer.mask_token_id][0].log_softmax(0)
        fruit, *animal = chances[
            tokenizer.convert_tokens_to_ids(["fruit", "ani", "##mal"])
        ].tolist()
        assert row == pytest.approx([fruit, np.mean(animal)], abs=1e-3)


@pytest.mark.parametrize("order", ["descending", "random", "ascending"])
def test_a_parent_is_more_powerful(order):
    names = ["banana", "tool", "fruit", "pear", "hammer"]
    parents = guided(terms(names), order=order)
    assert parents["pear"] == "fruit" and parents["banana"] not in names
    assert all(names.index(parents[name]) < names.index(name) for name in names[1:])


def test_phrases_and_plurals_can_be_parents():
    parents = guided(terms(["Wild Fruits", "Tools", "pear", "saw"]))
    assert (parents["pear"], parents["saw"]) == ("Wild Fruits", "Tools")


def test_no_word_goes_under_a_form_of_itself():
    assert guided(terms(["tool", "fruit", "fruits", "Fruit"]))["fruits"] == "tool"
    stems = stem_numbers(["improve", "improvement", "improved", "imp", "?", "!"], "eng")
    assert stems.tolist() == [0, 0, 0, 1, 2, 3]


def test_a_weak_parent_is_found_among_the_neighbours(monkeypatch):
    monkeypatch.setattr(cloze, "_STRONGEST", 1)
    assert TRUTH.items() <= guided(terms()).items()


@pytest.mark.parametrize(
    "names", [["dog"], ["[MASK]", "{mask} {a}", "茶", "?", "dog " * 900 + "x"]]
)
def test_any_text_is_a_term(names):
    assert sorted(guided(terms(names))) == sorted(names)


def test_answers_are_cached(monkeypatch):
    first = guided(terms())
    monkeypatch.setattr(masked_model, "_load", None)
    assert guided(terms()) == first


def test_load_add_predict_and_score(db):
    arborvec.load(terms(), "t", guide="cloze", db=db)
    arborvec.add({name: np.ones(16) for name in NEW}, db=db)
    assert (TRUTH | NEW).items() <= parents_in(db, "t").items()
    check_whole(db, "t")
    arborvec.predict("cloze", top=2, db=db)
    scores = arborvec.evaluate_hypernyms(gold=list((TRUTH | NEW).items()), db=db)
    assert (scores.one_hop.entities, scores.one_hop.p_at_1) == (7, 1)
    arborvec.drop(model="cloze", db=db)
    assert cypher(db, "MATCH ()-[r:PREDICTED_HYPERNYM]->() RETURN r") == []


def test_the_answers_reorder_the_general_guides_candidates_and_keep_their_sum(db):
    plain, blended = (find_model(name, None, "eng").model for name in ("general", "general+cloze"))
    own = plain.in_own_space(terms())
    children, candidates = own.rows(TRUTH), np.tile(own.rows(["fruit", "tool"]), (len(TRUTH), 1))
    before, after = (m.scorer(own, "eng").score(children, candidates)[0] for m in (plain, blended))
    assert after.sum(axis=1) == pytest.approx(before.sum(axis=1), rel=1e-4)
    assert (after[:4, 0] > before[:4, 0]).tolist() == [True, True, False, False]
    arborvec.load(NAMES, "t", guide="general+cloze", db=db)
    arborvec.add(list(NEW), db=db)
    assert len(check_whole(db, "t")) == len(NAMES) + len(NEW)


def test_own_prompts_serve_another_language_and_must_not_change(db, folder, write, tmp_path):
    with pytest.raises(arborvec.InputError, match="none for 'deu'"):
        guided(terms(), lang="deu")
    shutil.copytree(folder, tmp_path / "bert")
    path = write("mine.toml", 'model = "bert"\nprompts = ["{term} or any other {mask}."]')
    assert (
        TRUTH.items()
        <= parents_of(arborvec.load(terms(), "t", guide=path, lang="de", db=db)).items()
    )
    assert arborvec.suggest({"plum": np.ones(16)}, db=db)[0]["parent"] == "fruit"
    with pytest.raises(arborvec.InputError, match="read as prompts"):
        arborvec.train(path, db=db)
    path.write_text(path.read_text().replace("any ", ""))
    with pytest.raises(arborvec.StateError, match="changed since it guided"):
        arborvec.suggest({"plum": np.ones(16)}, db=db)


@pytest.mark.parametrize("lang", ["fra", "ita", "jpn", "cmn"])
def test_the_papers_languages_have_prompts(lang):
    assert all("X" in "".join(filled(prompt, "X")) for prompt in built_in(lang)[1].nouns)
    assert sorted(guided(terms(), lang=lang)) == sorted(NAMES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prompts = [", "as TOML"),
        ("prompt = []", "has 'prompt'"),
        ('prompts = "{term} {mask}"', "must be a list"),
        ('prompts = ["{term} is a thing"]', "one {mask}"),
        ("model = 3", "model must be"),
        ('model = "."', "config.json"),
    ],
)
def test_a_bad_file_gets_one_line(write, text, cause):
    with pytest.raises(arborvec.InputError, match=cause):
        guided(terms(), write("bad.toml", text))


def test_a_model_that_fills_no_blanks_is_refused(folder, write, tmp_path):
    shutil.copytree(folder, tmp_path / "bare")
    BertModel.from_pretrained(folder).save_pretrained(tmp_path / "bare")
    with pytest.raises(arborvec.InputError, match="not trained to fill blanks"):
        guided(terms(), write("p.toml", f"model = {json.dumps(str(tmp_path / 'bare'))}"))


def test_a_model_of_the_same_name_wins_except_in_an_older_tree(tmp_path, monkeypatch):
    monkeypatch.setenv("ARBORVEC_HOME", str(tmp_path))
    built = find_model("cloze", None, "eng")
    save_model(built.model, model_path("copy"))
    assert load_model("copy").model.prompts == built.model.prompts
    shutil.copy(taxonomy.WEIGHTS, model_path("cloze"))
    assert find_model("cloze", None, "eng").model.kind == "taxonomy"
    assert find_model("cloze", None, "eng", built.identity).model.kind == "cloze"
