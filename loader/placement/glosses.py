"""WordNet's glosses, as definitions for the terms that have none.

A small encoder knows little of "haddock" or "daiquiri" until it reads what they are.
"""

from dataclasses import replace

import numpy as np

from arborvec.loader.core.arrays import Floats, unit
from arborvec.loader.core.encoder import Encoder
from arborvec.loader.core.hierarchy import Hierarchy
from arborvec.loader.core.terms import Terms, described
from arborvec.loader.models.taxonomy.graph import Graph
from arborvec.loader.text.language import Language
from arborvec.loader.text.nouns import read_nouns
from arborvec.loader.text.senses import senses_of

# Beside the cosine of a gloss to its term: that to the whole tree, and the log of its uses.
_CONTEXT, _USES = 2.0, 0.04


def wants_glosses(tree: Hierarchy, graph: Graph) -> bool:
    """Glosses help with short English items under categories, and not with a taxonomy's labels."""
    items = np.flatnonzero(~graph.candidates).tolist()
    short = sum(tree.names[row].count(" ") < 2 for row in items)
    return Language.of(tree.settings.lang).is_english and 2 * short > len(tree)


def are_short(items: Terms, lang: str) -> bool:
    """Whether these are mostly English terms of a word or two, which WordNet may have."""
    short = sum(name.count(" ") < 2 for name in items.names)
    return Language.of(lang).is_english and 3 * short > 2 * len(items)


def with_glosses(terms: Terms, encoder: Encoder, context: Floats) -> Terms:
    """English terms, each in the sense that best fits it and the tree's mean vector, `context`."""
    nouns, language = read_nouns("eng"), Language.of("eng")
    definitions = list(terms.definitions or [None] * len(terms))
    rows, glosses, shares = [], [], []
    for row, name in enumerate(terms.names):
        senses = senses_of(name, language, nouns)
        for synset, share in senses.shares.items() if senses.whole and not definitions[row] else ():
            kinds = [word for each in nouns.above(synset)[1:3] for word in nouns.lemmas[each][:1]]
            rows.append(row)
            glosses.append(", ".join([*kinds, nouns.glosses[synset].partition(";")[0][:120]]))
            shares.append(share)
    if not rows:
        return terms
    texts = [described(terms.names[row], gloss) for row, gloss in zip(rows, glosses, strict=True)]
    meanings, vectors = encoder.encode(texts), np.array(terms.vectors, np.float32)
    wanted = unit(np.nan_to_num(vectors[rows])) + _CONTEXT * context
    fit = np.einsum("ij,ij->i", unit(meanings), wanted) + _USES * np.log(np.add(shares, 0.02))
    # The best sense of each term is written last.
    for place in np.argsort(fit, kind="stable").tolist():
        definitions[rows[place]], vectors[rows[place]] = glosses[place], meanings[place]
    return replace(terms, vectors=vectors, definitions=definitions)
