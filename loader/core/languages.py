"""Language codes. Every spelling of a language settles to the one code that is stored."""

import re
from functools import cache

from arborvec.errors import InputError

ENGLISH = "eng"

# The BCP 47 tags of common codes, which thus need no slow import of langcodes.
_TAGS = {
    "als": "sq", "arb": "ar", "bul": "bg", "cat": "ca", "cmn": "zh", "dan": "da", "deu": "de",
    "ell": "el", "eng": "en", "eus": "eu", "fin": "fi", "fra": "fr", "glg": "gl", "heb": "he",
    "hrv": "hr", "ind": "id", "isl": "is", "ita": "it", "jpn": "ja", "kor": "ko", "lit": "lt",
    "nld": "nl", "nno": "nn", "nob": "nb", "pol": "pl", "por": "pt", "ron": "ro", "rus": "ru",
    "slk": "sk", "slv": "sl", "spa": "es", "swe": "sv", "tha": "th", "tur": "tr", "zsm": "ms",
    # NLTK's name for a second Italian wordnet.
    "ita_iwn": "it",
}  # fmt: skip
_CODES = {tag: code for code, tag in reversed(_TAGS.items())}
# Everyday names that the registry of languages has only in a longer form.
_SHORT_NAMES = {"farsi": "fa", "greek": "el", "mandarin": "zh"}


def language_code(text: str) -> str:
    """The three-letter code that WordNet uses: "fra" for "fr", "fre", "fr-CA" or "French"."""
    if code := known_code(text):
        return code
    raise InputError(f"lang is {text!r}. Use a language's code or name, such as eng, de or French.")


def known_code(text: str) -> str | None:
    """As `language_code`, but None where the text names no language."""
    spelling = str(text).strip().lower()
    if spelling in _TAGS:
        return spelling
    return _CODES.get(spelling) or _look_up(spelling)


def language_tag(text: str) -> str:
    """The BCP 47 tag, with any region or script that was given: "zh" for "cmn", "pt-BR"."""
    code = language_code(text)
    if text in _TAGS:
        return _TAGS[text]
    return _standard_tag(text) or _TAGS.get(code) or _standard_tag(code) or code


@cache
def _look_up(spelling: str) -> str | None:
    """The code for a tag, a locale or an English name, by langcodes."""
    import langcodes

    tag = _standard_tag(spelling) or _standard_tag(_tags_by_name().get(spelling, ""))
    if not tag:
        return None
    primary = tag.partition("-")[0]
    try:
        return _CODES.get(primary) or langcodes.Language.get(primary).to_alpha3()
    except (LookupError, ValueError):
        # A private tag, such as "x-mine", is valid and names no language.
        return None


def _standard_tag(text: str) -> str | None:
    """The usual form of a tag or a locale, or None if it is neither."""
    import langcodes

    tag = text.strip().partition(".")[0]
    return langcodes.standardize_tag(tag, macro=True) if langcodes.tag_is_valid(tag) else None


@cache
def _tags_by_name() -> dict[str, str]:
    """Tags by English name. `langcodes.find` would need a further, large package."""
    from langcodes.registry_parser import parse_registry

    tags = dict(_SHORT_NAMES)
    for entry in parse_registry():  # type: ignore[no-untyped-call]
        if entry.get("Type") == "language":
            for name in entry["Description"]:
                tags.setdefault(re.sub(r" \(.*\)", "", name).lower(), entry["Subtag"])
    return tags
