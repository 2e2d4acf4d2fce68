"""Where model files lie. Free of torch, so that dropping a model is quick."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path

from arborvec import settings
from arborvec.errors import InputError
from arborvec.loader.core.pairs import folded

SUFFIX = ".safetensors"
WORDNET_GUIDE = "wordnet"
GENERAL_GUIDE = "general"
CLOZE_GUIDE = "cloze"
GENERAL_WITH_CLOZE = "general+cloze"
# A file that gives the cloze guide other prompts, or another masked model.
PROMPTS_SUFFIX = ".toml"
# Raised whenever the WordNet guide is trained in another way, or its vectors are in doubt.
_GUIDE_CACHE_FORMAT = 3


def is_path(model: settings.PathLike) -> bool:
    if not isinstance(model, str):
        return True
    return model.endswith((SUFFIX, PROMPTS_SUFFIX)) or Path(model).name != model


def model_path(model: settings.PathLike) -> Path:
    """The file of a model.

    A bare name lies under the home. Anything with a folder or a suffix of ours is a path.
    """
    if is_path(model):
        return Path(model)
    if not re.fullmatch(r"\w[\w.+-]{0,99}", str(model)) or model == WORDNET_GUIDE:
        raise InputError(
            f"{model!r} cannot name a model. Use letters, digits, '.', '_' and '-', "
            f"and not {WORDNET_GUIDE!r}, which is the built-in guide."
        )
    return settings.home() / "models" / f"{model}{SUFFIX}"


def portable(model: settings.PathLike) -> str:
    """How the database notes a model, so that it is found from any working folder."""
    return str(Path(model).resolve() if is_path(model) else model)


def wordnet_guide_path(encoder_identity: str, lang: str, exclude: Iterable[str]) -> Path:
    key = [_GUIDE_CACHE_FORMAT, encoder_identity, lang, sorted(set(map(folded, exclude)))]
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]
    return settings.cache() / "guides" / f"wordnet-{digest}{SUFFIX}"
