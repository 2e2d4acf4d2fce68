"""Finding the model that guides a tree."""

from collections.abc import Sequence
from dataclasses import dataclass

from arborvec.errors import InputError
from arborvec.loader.arrays import Ints
from arborvec.loader.embeddings import Embeddings
from arborvec.loader.encoder import Encoder
from arborvec.loader.hypernyms import wordnet_guide
from arborvec.loader.hypernyms.locations import WORDNET_GUIDE, portable, wordnet_guide_path
from arborvec.loader.hypernyms.model_file import Model, check_term_count, load_model, save_model
from arborvec.loader.hypernyms.offers import offers_of
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.readers.wordnet import read_wordnet
from arborvec.loader.search.decide import Ranking
from arborvec.loader.tree.builder import ranking_of
from arborvec.loader.tree.guided import Offers
from arborvec.output import log
from arborvec.settings import PathLike


@dataclass(frozen=True)
class Guide:
    model: Model
    # What a tree notes: how to find the guide again, and how to tell that it is the same.
    reference: str
    identity: str

    def offers(self, entities: Embeddings) -> Offers:
        return offers_of(self.model.ranker, Terms.of(entities))

    def rank(self, entities: Embeddings, rows: Ints, allowed: int | None) -> Ranking:
        """The best parents of `rows` among the first `allowed` entities."""
        return ranking_of(offers_of(self.model.ranker, Terms.of(entities), rows, allowed))


def open_guide(
    name: PathLike,
    embeddings: Embeddings,
    lang: str,
    exclude: Sequence[str] = (),
    *,
    identity: str | None = None,
) -> Guide:
    """The guide with this name or reference. `identity` is what a stored tree noted of it."""
    check_term_count(len(embeddings))
    path = guide_path(name, embeddings.encoder, lang, list(exclude))
    return Guide(model_for(path, embeddings), portable(path), portable(path))


def guide_path(guide: PathLike, encoder: Encoder | None, lang: str, exclude: list[str]) -> PathLike:
    """Where a guide's model lies. The WordNet guide is trained the first time."""
    if guide != WORDNET_GUIDE:
        if exclude:
            raise InputError("--exclude goes with --guide wordnet, or with `arborvec train`.")
        return guide
    if not encoder:
        raise InputError(
            "--guide wordnet needs --encoder. For other vectors, load the tree, run "
            "`arborvec train`, and name that model as the guide."
        )
    path = wordnet_guide_path(encoder.name, lang, exclude)
    if not path.exists():
        log.info("Training a guide on WordNet for this encoder. It takes minutes, once.")
        lexicon = read_wordnet(lang)
        names = wordnet_guide.vocabulary(lexicon)
        ranker = wordnet_guide.fit_wordnet_guide(
            lexicon, Terms(names, encoder.encode(names)), exclude
        )
        save_model(Model(WORDNET_GUIDE, ranker, encoder.name), path)
    return path


def model_for(name: PathLike, embeddings: Embeddings) -> Model:
    """A saved model, refused unless it belongs to these vectors' space."""

    model = load_model(name)
    model.check_space(Terms.of(embeddings), embeddings.encoder.name if embeddings.encoder else None)
    return model
