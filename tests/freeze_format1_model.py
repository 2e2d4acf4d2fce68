"""Freeze a format 1 model whose every feature varies. It runs only on the code that wrote those."""

from pathlib import Path

import numpy as np

from arborvec.loader.hypernyms.evidence import Evidence, Expert
from arborvec.loader.hypernyms.memory import Memory
from arborvec.loader.hypernyms.model_file import Model, load_model, save_model
from arborvec.loader.hypernyms.offers import offers_of
from arborvec.loader.hypernyms.ranker import Ranker
from arborvec.loader.hypernyms.terms import Terms
from arborvec.loader.hypernyms.towers import fit_towers, popular_slots
from arborvec.loader.hypernyms.training import judge_for, seeded, shortlist_cases
from arborvec.loader.pairs import Pair
from arborvec.loader.tree.guided import guided_parents

FOLDER = Path(__file__).parent / "fixtures" / "format1"
random = np.random.default_rng(0)
parents = {"thing": None}
for head in ("chemistry", "apple", "engine", "garden", "music", "history"):
    parents |= {head: "thing", f"bio{head}": head, f"{head} of towns": head}
    parents |= {f"{head[:5]}oid": head, f"{head} books": "thing"}
    for word in ("green", "old"):
        parents |= {f"{word} {head}": head, f"very {word}_{head}s": f"{word} {head}"}
        parents[f"{word[0]}{head[::-1]}"] = f"{word} {head}"
parents["Apple"] = "engine"
names, vectors, pairs = list(parents), {None: np.zeros(4)}, []
for name, parent in parents.items():
    vectors[name] = vectors[parent] + random.normal(size=4) * (1 if parent == "thing" else 0.4)
    hops = 1
    while parent:
        pairs.append(Pair(name, parent, hops, float(random.uniform(0.3, 1))))
        parent, hops = parents[parent], hops + 1
for low, high in random.choice(names, (25, 2)).tolist():
    pairs.append(Pair(low, high, 1, 0.2))
terms = Terms(
    names, np.array([vectors[n] for n in names], np.float32), random.permutation(len(names)) + 1.0
)
truth, experts = Memory.of(pairs, terms), []
with seeded(0):
    for step in (4, 3):
        known = Memory.of([p for p in pairs if names.index(p.hyponym) % step], terms)
        slots = popular_slots(known)
        experts.append(Expert(known, slots, [fit_towers(known, known, slots, 8)]))
    # The size of the vocabulary is a feature too, so there are two of them.
    vocabularies = [terms, terms.take(np.arange(40))]
    judge = judge_for(
        [shortlist_cases(Evidence(experts, t), np.arange(len(t)), truth) for t in vocabularies]
    )
assert (judge.spread < 1e8).all(), np.flatnonzero(judge.spread > 1e8)
save_model(Model("phrases", Ranker(experts, judge, True), None), FOLDER / "phrases.safetensors")
ranker = load_model(FOLDER / "phrases.safetensors").ranker
rows = np.arange(len(terms))
low, high, features = Evidence(ranker.experts, terms).of(rows)
# A few pairs at random, and one at each feature's highest and lowest value.
kept = np.unique([*features.argmax(0), *features.argmin(0), *random.integers(len(low), size=30)])
assert len(np.unique(features[kept], axis=1).T) == features.shape[1]
guesses = ranker.guess(terms, rows).top(15)
# Above 30,000 terms, format 1 has no hubness.
filler = np.sin(np.arange(30_000 * 4.0).reshape(-1, 4) ** 2).astype(np.float32)
large = Terms(
    names + [f"w{n}" for n in range(len(filler))],
    np.vstack([terms.vectors, filler]),
    np.concatenate([terms.power, np.ones(len(filler))]),
)
np.savez_compressed(
    FOLDER / "phrases.npz",
    names=names,
    vectors=terms.vectors,
    counts=terms.power,
    children=low[kept],
    candidates=high[kept],
    features=features[kept],
    guesses=guesses.candidates.astype(np.int16),
    direct=guesses.direct.astype(np.float32),
    ancestor=guesses.above.astype(np.float32),
    tree=guided_parents(offers_of(ranker, terms), {}),
    direct_among_30000_more=ranker.guess(large, rows).top(3).direct,
)
