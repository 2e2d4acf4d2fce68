import subprocess
import sys

import pytest

from arborvec.errors import InputError
from arborvec.loader.core import languages
from arborvec.loader.core.languages import known_code, language_code, language_tag
from arborvec.loader.readers.skos import read_skos
from arborvec.loader.text.encoder import default_encoder
from arborvec.loader.text.frequencies import word_frequencies
from arborvec.loader.text.language import Language
from arborvec.loader.text.wording import head_word

SPELLINGS = {
    "eng": ["en", "ENG", "en-US", "EN_us", "en_GB.UTF-8", "English", " english "],
    "fra": ["fr", "fre", "fr-CA", "French"],
    "cmn": ["zh", "zho", "chi", "zh-Hant-TW", "Chinese", "Mandarin"],
    "arb": ["ar", "ara", "Arabic"],
    "zsm": ["ms", "may", "Malay"],
    "ell": ["el", "gre", "Greek"],
    "heb": ["he", "iw"],
    "fas": ["fa", "pes", "Persian"],
    "cym": ["cy", "wel", "Welsh"],
    "ita_iwn": [],
}


@pytest.mark.parametrize("code", SPELLINGS)
def test_every_spelling_gives_one_language(code):
    for spelling in (code, *SPELLINGS[code]):
        assert language_code(spelling) == code
        assert Language.of(spelling) is Language.of(code)


@pytest.mark.parametrize("text", ["", "xx", "xxx", "Englsh", "x-mine", "en glish", "1"])
def test_an_unknown_code_is_a_plain_error(text):
    assert known_code(text) is None
    with pytest.raises(InputError, match="such as"):
        language_code(text)


def test_the_table_of_common_codes_agrees_with_langcodes():
    for code, tag in languages._TAGS.items():
        assert languages._look_up(tag) == code.partition("_")[0]


def test_a_common_code_imports_nothing_slow():
    probe = (
        "import sys; from arborvec.loader.core.languages import language_code as code;"
        "code('eng'), code('fr'), code('cmn'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"langcodes", "numpy"} & set(modules)


def test_en_is_english_to_the_categories():
    english = Language.of("en")
    assert english.is_english and english.plural("herb") == "herbs"
    assert english.heads("Cooks, Fast Food") == ["cooks"]
    assert default_encoder("en-US").name == default_encoder("eng").name


def test_fr_keeps_its_head_words():
    french = Language.of("fr")
    assert french.heads("chimie organique")[-1] == head_word("chimie organique", "fr") == "chimie"
    assert french.singular("chevaux") == "cheval"


def test_word_frequencies_take_any_spelling():
    assert word_frequencies(["的"], "Chinese") == word_frequencies(["的"], "cmn") > 0


def test_a_tag_keeps_its_region():
    tags = [language_tag(each) for each in ("eng", "cmn", "French", "pt_br", "cym")]
    assert tags == ["en", "zh", "fr", "pt-BR", "cy"]


def test_skos_labels_are_picked_by_any_spelling(tmp_path):
    path = tmp_path / "t.ttl"
    start = "<urn:a> <http://www.w3.org/2004/02/skos/core#prefLabel> "
    path.write_text(start + '"train"@en, "comboio"@pt, "trem"@pt-BR .')
    for lang, name in (("Portuguese", "comboio"), ("pt_BR", "trem"), ("EN_us", "train")):
        assert [node.name for node in read_skos(path, lang).nodes] == [name]
    path.write_text(start + '"火车"@zh .', encoding="utf-8")
    assert read_skos(path, "eng").lang == "cmn"
