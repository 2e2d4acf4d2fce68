"""WordNet in the graph."""

from collections.abc import Mapping
from dataclasses import replace

from arborvec.cypher.database import Database, Row
from arborvec.loader.core.arrays import spans
from arborvec.loader.store import access, matches, records
from arborvec.loader.store.batches import BATCH, in_batches
from arborvec.loader.store.records import State, WordNetRecord
from arborvec.loader.text.lexicon import Hypernym, Lexicon, Sense, Synset


def is_stored(db: Database, lang: str, partial: bool) -> bool:
    """Whether an import, of a part or of the whole, would add nothing."""
    record = records.find(db, WordNetRecord, lang)
    return bool(record and record.ready and (partial or not record.partial))


def write_wordnet(db: Database, lexicon: Lexicon, *, partial: bool) -> WordNetRecord:
    """Write what is missing, so that this also completes a part or an import that was cut off."""
    with access.writing(db, "importing WordNet") as db:
        if is_stored(db, lexicon.lang, partial):
            return records.require(db, WordNetRecord, lexicon.lang)
        record = records.find(db, WordNetRecord, lexicon.lang)
        record = record or WordNetRecord(name=lexicon.lang).create(db)
        record = record.save(db, State.UNFINISHED)
        stored = db.read("wordnet/synsets")[0]["synsets"]
        ids = {name: element for name, element, *_ in stored}
        linked = {(name, above) for name, *_, aboves in stored for above, _ in aboves}
        present = {name for name, _ in db.read("wordnet/words", lang=lexicon.lang)[0]["words"]}
        missing = Lexicon(
            lexicon.lang,
            [synset for synset in lexicon.synsets if synset.name not in ids],
            [edge for edge in lexicon.hypernyms if (edge.below, edge.above) not in linked],
            {name: senses for name, senses in lexicon.words.items() if name not in present},
        )
        _write_missing(db, missing, ids)
        matches.match_truth(db, record)
        synsets, words = len(lexicon.synsets), len(lexicon.words)
        return replace(record, partial=partial, synsets=synsets, words=words).save(db, State.READY)


def _write_missing(db: Database, missing: Lexicon, ids: dict[str, str]) -> None:
    """`ids` has the element ids of the stored synsets, and gains the others.

    WordNet lists relatives together, so most edges and words are made along with their synsets,
    with no look-up, and those batches can run side by side.
    """
    lang, synsets = missing.lang, missing.synsets
    parts = [Lexicon(lang, synsets[span], [], {}) for span in spans(len(synsets), BATCH)]
    rest = Lexicon(lang, [], [], {})
    part_of = {synset.name: part for part in parts for synset in part.synsets}

    def home(*names: str) -> Lexicon:
        part = part_of.get(names[0], rest)
        return part if all(part_of.get(name) is part for name in names[1:]) else rest

    for edge in missing.hypernyms:
        home(edge.below, edge.above).hypernyms.append(edge)
    for word, senses in missing.words.items():
        home(*(sense.synset for sense in senses)).words[word] = senses

    def create(span: slice) -> list[Row]:
        return _write_part(db, parts[span.start // BATCH], ids)

    def link(span: slice) -> list[Row]:
        return _write_part(db, Lexicon(lang, [], rest.hypernyms[span], dict(words[span])), ids)

    made = in_batches("Writing synsets", len(synsets), create, threads=2)
    ids.update(zip(part_of, (each for row in made for each in row["ids"]), strict=True))
    words = list(rest.words.items())
    in_batches("Writing words", max(len(words), len(rest.hypernyms)), link)


def _write_part(db: Database, part: Lexicon, ids: Mapping[str, str]) -> list[Row]:
    """Flat lists cost the driver and the server far less than a list for each row."""
    places = {synset.name: place for place, synset in enumerate(part.synsets)}

    def place_of(synset: str) -> int:
        return places.setdefault(synset, len(places))

    listed = part.words.values()
    return db.write(
        "wordnet/create",
        names=list(places),
        kinds=[synset.pos for synset in part.synsets],
        glosses=[synset.gloss for synset in part.synsets],
        depths=[synset.depth for synset in part.synsets],
        belows=[place_of(edge.below) for edge in part.hypernyms],
        aboves=[place_of(edge.above) for edge in part.hypernyms],
        instances=[edge.instance for edge in part.hypernyms],
        lang=part.lang,
        words=list(part.words),
        folded=[None if word == word.lower() else word.lower() for word in part.words],
        speakers=[place for place, senses in enumerate(listed) for _ in senses],
        meanings=[place_of(sense.synset) for senses in listed for sense in senses],
        ranks=[rank + 1 for senses in listed for rank in range(len(senses))],
        shares=[sense.share for senses in listed for sense in senses],
        # Last, since the lists above add to `places`.
        stored=[ids[name] for name in list(places)[len(part.synsets) :]],
    )


def read_lexicon(db: Database, lang: str) -> Lexicon:
    """The stored WordNet, without its glosses."""
    synsets = sorted(db.read("wordnet/synsets")[0]["synsets"])
    words = sorted(db.read("wordnet/words", lang=lang)[0]["words"])
    return Lexicon(
        lang,
        [Synset(name, pos, "", depth) for name, _, pos, depth, _ in synsets],
        [Hypernym(name, *edge) for name, *_, aboves in synsets for edge in sorted(aboves)],
        {name: [Sense(*sense[1:]) for sense in sorted(senses)] for name, senses in words},
    )
