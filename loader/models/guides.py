"""Finding the model that guides a tree."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from arborvec.errors import InputError
from arborvec.loader.core.arrays import Ints
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.ranking import Ranking
from arborvec.loader.core.terms import Terms
from arborvec.loader.models.locations import (
    CLOZE_GUIDE,
    GENERAL_GUIDE,
    GENERAL_WITH_CLOZE,
    PROMPTS_SUFFIX,
    WORDNET_GUIDE,
    model_path,
    portable,
    wordnet_guide_path,
)
from arborvec.loader.models.model_file import ModelFile, load_model, save_model
from arborvec.loader.models.ranking import rank_for_tree
from arborvec.loader.text.wordnet import read_wordnet
from arborvec.output import log
from arborvec.settings import PathLike


@dataclass(frozen=True)
class Guide:
    """A tree notes `reference`, to find its guide again, and `identity`, to tell it is the same."""

    file: ModelFile
    reference: str
    lang: str

    @property
    def identity(self) -> str:
        return self.file.identity

    def rank(
        self, entities: Terms, rows: Ints | None = None, allowed: int | None = None
    ) -> Ranking:
        """The best parents of `rows` (default: all) among the first `allowed` entities."""
        scorer = self.file.model.scorer(self.file.in_own_space(entities), self.lang)
        return rank_for_tree(scorer, np.arange(len(entities)) if rows is None else rows, allowed)


def open_guide(
    name: PathLike,
    embeddings: Terms,
    lang: str,
    exclude: Sequence[str] = (),
    *,
    identity: str | None = None,
) -> Guide:
    """The guide with this name or reference. `identity` is what a stored tree noted of it."""
    if name == WORDNET_GUIDE:
        name = wordnet_guide(embeddings.encoder, lang, exclude)
    elif exclude:
        raise InputError("--exclude goes with --guide wordnet, or with `arborvec train`.")
    file = load_guide(name, embeddings.encoder, lang, identity)
    file.in_own_space(embeddings)
    return Guide(file, portable(name), lang)


def load_guide(
    reference: PathLike, encoder: Encoder | None, lang: str, identity: str | None = None
) -> ModelFile:
    """A guide that exists already, refused if it is not the one whose `identity` a tree noted."""
    file = find_model(reference, encoder, lang, identity)
    file.check_identity(
        identity, "it guided this tree", "Build the tree again: `arborvec update --rebuild`."
    )
    return file


def find_model(
    reference: PathLike, encoder: Encoder | None, lang: str, identity: str | None = None
) -> ModelFile:
    """A built-in model, a file of prompts or a saved model. `identity` is what was noted of it."""
    for name in (GENERAL_GUIDE, GENERAL_WITH_CLOZE):
        if _means_built_in(name, reference, identity):
            from arborvec.loader.models.general.model import shipped

            # A release may ship better weights. They were trained on nothing of the user's.
            return ModelFile(name, shipped(encoder, lang, name == GENERAL_WITH_CLOZE), name)
    if _means_built_in(CLOZE_GUIDE, reference, identity):
        return _cloze(None, lang, identity)
    if Path(reference).suffix == PROMPTS_SUFFIX:
        return _cloze(Path(reference), lang, identity)
    return load_model(reference)


def _means_built_in(name: str, reference: PathLike, identity: str | None) -> bool:
    """A user's own model wins, except in a tree that was built before there was one."""
    if reference != name:
        return False
    return identity.split()[0] == name if identity else not model_path(name).is_file()


def _cloze(path: Path | None, lang: str, identity: str | None) -> ModelFile:
    """Its identity notes the masked model's revision, which a stored tree then keeps."""
    from arborvec.loader.models.cloze import ClozeModel
    from arborvec.loader.models.cloze_prompts import built_in, read_prompts
    from arborvec.loader.text.masked_model import MaskedModel

    name, prompts = read_prompts(path, lang) if path else built_in(lang)
    # A release may bring better prompts, but a user's own must stay as they were.
    asked = hashlib.sha256(repr((name, prompts) if path else name).encode()).hexdigest()[:16]
    start = f"{CLOZE_GUIDE} {asked} "
    pinned = identity.removeprefix(start) if identity and identity.startswith(start) else None
    masked = MaskedModel(name, pinned)
    title = path.stem if path else CLOZE_GUIDE
    return ModelFile(title, ClozeModel(masked, prompts), start + masked.revision)


def wordnet_guide(encoder: Encoder | None, lang: str, exclude: Sequence[str]) -> Path:
    """Where the WordNet guide for this encoder lies. It is trained the first time."""
    if not encoder:
        raise InputError(
            "--guide wordnet needs --encoder. For other vectors, load the tree, run "
            "`arborvec train`, and name that model as the guide."
        )
    path = wordnet_guide_path(encoder.identity, lang, exclude)
    if not path.exists():
        from arborvec.loader.models.lstm.wordnet import fit_wordnet_guide, vocabulary

        log.info("Training a guide on WordNet for this encoder. It takes minutes, once.")
        lexicon = read_wordnet(lang)
        names = vocabulary(lexicon)
        terms = Terms(names, encoder.encode(names), encoder=encoder)
        save_model(fit_wordnet_guide(lexicon, terms, exclude), path)
    return path
