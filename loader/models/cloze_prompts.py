"""The sentences that `--guide cloze` asks, and of which model: built in, or from a user's file."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from arborvec.errors import InputError
from arborvec.loader.text.language import Language
from arborvec.loader.text.masked_model import Blank

ENGLISH = "google-bert/bert-base-uncased"
MULTILINGUAL = "FacebookAI/xlm-roberta-base"

_SLOT = re.compile(r"\{(term|a)\}")
_MASK = "{mask}"


@dataclass(frozen=True)
class Prompts:
    """Sentences with `{term}` and `{mask}`. `{a}` is the English article for the term."""

    nouns: tuple[str, ...]
    # Asked too of a single word in lower case, which may be a verb.
    verbs: tuple[str, ...] = ()


_PROMPTS = {
    "en": Prompts(
        ("{a} {term} is a type of {mask}.", "{term} or any other {mask}."),
        ("to {term} is to {mask} something.",),
    ),
    "fr": Prompts(("{term} est un type de {mask}.", "{term} ou tout autre {mask}.")),
    "it": Prompts(("{term} è un tipo di {mask}.", "{term} o qualsiasi altro {mask}.")),
    "ja": Prompts(("{term}は{mask}の一種である。", "{term}やその他の{mask}。")),
    "zh": Prompts(("{term}是一种{mask}。", "{term}或其他{mask}。")),
}


def built_in(lang: str) -> tuple[str, Prompts]:
    """The name of a language's masked model, and its prompts."""
    language = Language.of(lang)
    if language.tag not in _PROMPTS:
        raise InputError(
            f"The cloze guide has prompts for {', '.join(_PROMPTS)}, and none for {lang!r}. Give "
            'a .toml file in its place, with a line such as: prompts = ["{term} is a {mask}."]'
        )
    return _default_model(lang), _PROMPTS[language.tag]


def _default_model(lang: str) -> str:
    return ENGLISH if Language.of(lang).is_english else MULTILINGUAL


def read_prompts(path: Path, lang: str) -> tuple[str, Prompts]:
    """The model and the prompts of a TOML file. What it leaves out is the language's own."""
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot read {path} as TOML: {cause}.") from error
    if unknown := given.keys() - {"model", "prompts", "verb_prompts"}:
        raise InputError(f"{path} has {min(unknown)!r}. Use model, prompts and verb_prompts.")
    model = given.get("model", _default_model(lang))
    if not isinstance(model, str) or not model:
        raise InputError(f"{path}: model must be a name on the Hugging Face hub, or a folder.")
    if (folder := path.parent / Path(model).expanduser()).is_dir():
        model = str(folder.resolve())
    nouns, verbs = (_checked(path, key, given.get(key, [])) for key in ("prompts", "verb_prompts"))
    if nouns:
        return model, Prompts(nouns, verbs)
    own = built_in(lang)[1]
    return model, Prompts(own.nouns, verbs if "verb_prompts" in given else own.verbs)


def _checked(path: Path, key: str, prompts: object) -> tuple[str, ...]:
    if not isinstance(prompts, list):
        raise InputError(f"{path}: {key} must be a list of sentences, in square brackets.")
    for prompt in prompts:
        if not isinstance(prompt, str) or prompt.count(_MASK) != 1 or "{term}" not in prompt:
            raise InputError(f"{path}: the prompt {prompt!r} needs {{term}}, and one {_MASK}.")
    return tuple(prompts)


def filled(prompt: str, term: str) -> Blank:
    """The prompt about a term. Braces in the term stay text."""
    slots = {"term": term, "a": "an" if term.lower().startswith(tuple("aeiou")) else "a"}
    before, after = (_SLOT.sub(lambda slot: slots[slot[1]], side) for side in prompt.split(_MASK))
    return before, after
