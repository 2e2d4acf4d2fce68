"""A trained model that a new one starts from and consults."""

from collections.abc import Sequence
from dataclasses import replace

from arborvec.errors import InputError
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.guides import wordnet_guide
from arborvec.loader.models.locations import WORDNET_GUIDE
from arborvec.loader.models.lstm.ensemble import Ensemble
from arborvec.loader.models.lstm.model import LstmModel
from arborvec.loader.models.model_file import load_model
from arborvec.settings import PathLike


def background_for(
    name: PathLike, terms: Terms, lang: str, hidden: Sequence[str]
) -> tuple[Ensemble, Terms]:
    """The model's ensemble, and the terms in its space. "wordnet" is trained without `hidden`."""
    file = load_model(wordnet_guide(terms.encoder, lang, hidden) if name == WORDNET_GUIDE else name)
    if not isinstance(file.model, LstmModel):
        raise InputError(
            f"The model {file.name!r} cannot be a background. Name one that `arborvec train` made, "
            "or wordnet."
        )
    terms = file.in_own_space(terms)
    if not file.model.uses_definitions:
        terms = replace(terms, definitions=None)
    return file.model.ensembles[0], terms
