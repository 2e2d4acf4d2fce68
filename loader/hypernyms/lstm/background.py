"""A trained model that a new one starts from and consults."""

from collections.abc import Sequence
from dataclasses import replace

from arborvec.errors import InputError
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.hypernyms.guides import wordnet_guide
from arborvec.loader.hypernyms.locations import WORDNET_GUIDE
from arborvec.loader.hypernyms.lstm.ensemble import Ensemble
from arborvec.loader.hypernyms.lstm.model import LstmModel
from arborvec.loader.hypernyms.model_file import load_model
from arborvec.settings import PathLike


def background_for(
    name: PathLike, terms: Embeddings, lang: str, hidden: Sequence[str]
) -> tuple[Ensemble, Embeddings]:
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
