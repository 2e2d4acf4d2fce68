"""What is known of a language: its heads, plurals, function words and word frequencies."""

import math
import re
import unicodedata
from functools import cache, cached_property, lru_cache
from typing import Literal

from arborvec.loader.core.keys import OTHER
from arborvec.loader.core.languages import ENGLISH, language_code, language_tag

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*[+#]*")
# By tag. The head comes last, or last before one of these prepositions.
_HEAD_LAST = {
    "en": "of to for in on from by with against",
    "de": "für von vom mit ohne aus gegen in im zu zum zur auf der des",
    "nl": "van voor met zonder uit tegen in op",
    **dict.fromkeys(("da", "no", "nb", "nn", "sv"), "af av for för til till med mod mot i på"),
    **dict.fromkeys(("et", "fi", "hu", "ja", "ko", "tr", "zh"), ""),
}
_HEAD_FIRST = ("ar", "ca", "es", "fa", "fr", "gl", "he", "id", "it", "ms", "pl", "pt", "ro", "vi")
_UNSPACED = ("ja", "th", "zh")
_MODIFIER = re.compile(r"\s(?:of|for|in|with|without|on|to|from|by|at|except)\s|[(:;]|\s-\s")
_CONJUNCTION = re.compile(r",|&|/|\s(?:and|or)\s")
_IRREGULAR = {
    "children": "child",
    "people": "person",
    "leaves": "leaf",
    "mice": "mouse",
    "geese": "goose",
    "teeth": "tooth",
    "feet": "foot",
    "cacti": "cactus",
    "fungi": "fungus",
    "bacteria": "bacterium",
}
# (a plural's ending, the singular's)
_ENGLISH_ENDINGS = (
    *(("s", ""), ("ies", "y"), ("oes", "o"), ("lves", "lf"), ("aves", "af"), ("ives", "ife")),
    *((ending + "es", ending) for ending in ("s", "x", "z", "ch", "sh")),
    ("men", "man"),
)
_ENDINGS = {
    ENGLISH: _ENGLISH_ENDINGS,
    "fra": (("s", ""), ("x", ""), ("aux", "al")),
    "spa": (("s", ""), ("es", "")),
    "por": (("s", ""), ("es", "")),
}
# By tag: what a menu calls the entry for all that fits nowhere else.
_OTHER = {
    "ar": "أخرى", "bg": "Други", "ca": "Altres", "cs": "Ostatní", "da": "Andet",
    "de": "Sonstiges", "el": "Άλλα", "es": "Otros", "et": "Muu", "eu": "Bestelakoak",
    "fa": "سایر", "fi": "Muut", "fr": "Autres", "gl": "Outros", "he": "אחר", "hi": "अन्य",
    "hr": "Ostalo", "hu": "Egyéb", "id": "Lainnya", "is": "Annað", "it": "Altro", "ja": "その他",
    "ko": "기타", "lt": "Kita", "lv": "Citi", "ms": "Lain-lain", "nb": "Annet", "nl": "Overig",
    "nn": "Anna", "no": "Annet", "pl": "Inne", "pt": "Outros", "ro": "Altele", "ru": "Прочее",
    "sk": "Ostatné", "sl": "Drugo", "sq": "Të tjera", "sv": "Övrigt", "th": "อื่น ๆ", "tr": "Diğer",
    "uk": "Інше", "vi": "Khác", "zh": "其他",
}  # fmt: skip
_FUNCTION_WORDS = """a about after again all already also am an and another any anything are aren't
as at be because been before being but by came can can't cannot come could did didn't do does
doesn't doing don't each else even ever except few for from get gets getting go going gone got had
has hasn't have haven't having he hello help her here hi him his how i i'd i'll i'm i've if im in
into is isn't it it's its just know let like long made make many may me might misc miscellaneous
more most much must my need needed no not now of off ok on one only or other our out over please
possible really related see seem seems she should so some something still such take takes taking
tell than thank thanks that the their them then there these they think this those though to too
tried try trying up us use used using very want wanted was wasn't way we were what what's when
where which while who why will with without won't would yet you your"""


def words_of(text: str) -> list[str]:
    """The words of a text, in lower case."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower().replace("’", "'"))


class Language:
    """A language's grammar. Plurals are read in a few languages, and made in English only."""

    def __init__(self, code: str) -> None:
        self.code = language_code(code)
        # What SKOS and wordfreq call it: "en" for "eng".
        self.tag = language_tag(self.code)
        self.is_english = self.code == ENGLISH
        # None where no simple rule finds the head.
        self.head_position: Literal["first", "last"] | None = (
            "last" if self.tag in _HEAD_LAST else "first" if self.tag in _HEAD_FIRST else None
        )
        self.prepositions = frozenset(_HEAD_LAST.get(self.tag, "").split())
        self.joiner = "" if self.tag in _UNSPACED else " "
        self.other = _OTHER.get(self.tag, OTHER)
        self.singular = lru_cache(2**18)(self._singular)

    @staticmethod
    def of(code: str) -> "Language":
        """The one instance for a language, however its code is spelt."""
        return _instance(language_code(code))

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """Each word's share of all uses. Empty for a language that wordfreq lacks."""
        import wordfreq

        try:
            return wordfreq.get_frequency_dict(self.tag)
        except (LookupError, ValueError):
            return {}

    @cached_property
    def function_words(self) -> frozenset[str]:
        if self.is_english:
            return frozenset(_FUNCTION_WORDS.split())
        return frozenset(word for word, share in self.frequencies.items() if share > 7e-4)

    def zipf(self, word: str) -> float:
        """log10 of the word's uses per billion words, and 0 for a word that is not listed."""
        share = self.frequencies.get(word.casefold())
        return 9 + math.log10(share) if share else 0.0

    def _singular(self, word: str) -> str:
        if len(word) < 4 or word.endswith(("ss", "us", "sis", "'s")):
            return word
        forms = [
            word.removesuffix(plural) + single
            for plural, single in _ENDINGS.get(self.code, ())
            if word.endswith(plural)
        ]
        # "shoes" is not of "sho", but "planes" is not of "plan": the endings rule that out.
        best = max(forms, key=self.zipf, default=word)
        return _IRREGULAR.get(word) or (best if self.zipf(best) >= self.zipf(word) - 1.7 else word)

    def stem(self, text: str) -> str:
        """The form under which two names count as the same."""
        return " ".join(self.singular(word) for word in words_of(text) if word != "and") or text

    def plural(self, name: str, rarer: float = 1.3) -> str:
        """The plural of a name, if people use it: "herbs" of "herb", but "cheese" of "cheese"."""
        start, space, word = name.rpartition(" ")
        if not self.is_english or not word.islower() or " of " in name:
            return name
        forms = [
            word.removesuffix(single) + plural
            for plural, single in (*_ENGLISH_ENDINGS, *_IRREGULAR.items())
            if word.endswith(single)
        ]
        best = max(forms, key=self.zipf)
        used = self.singular(word) == word and self.zipf(best) >= max(self.zipf(word) - rarer, 1.5)
        return start + space + best if used else name

    def clauses(self, text: str) -> list[str]:
        return re.split(r"[,;:.!?()&/|\n]|\s[-–]\s", text)

    def head_phrase(self, name: str) -> list[str]:
        """The words of the part that says what a thing is: "Cooks" of "Cooks, Fast Food"."""
        if not self.is_english:
            return words_of(name.partition("(")[0])
        parts = _CONJUNCTION.split(_MODIFIER.split(name.lower().replace("_", " "))[0])
        phrases = [words for words in map(words_of, parts) if words]
        plurals = [words for words in phrases if self.singular(words[-1]) != words[-1]]
        # In "sales and marketing managers", a lone first word only modifies the head.
        if len(plurals) > 1 and len(plurals[0]) == 1 < len(plurals[1]) and "," not in name:
            return plurals[1]
        return (plurals or phrases[-1:] or [[]])[0]

    def heads(self, name: str) -> list[str]:
        """Ever shorter phrases that hold the head: "red bell pepper", "bell pepper", "pepper"."""
        words = self.head_phrase(name)
        if not self.joiner:
            words = list("".join(words))
        sizes = range(min(len(words), 4 if self.joiner else 8), 0, -1)
        first = self.head_position == "first"
        return [self.joiner.join(words[:n] if first else words[-n:]) for n in sizes]


_instance = cache(Language)
