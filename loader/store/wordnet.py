"""WordNet in the graph."""

from arborvec.cypher.database import Database
from arborvec.loader.lexicon import Hypernym, Lexicon, Sense, Synset
from arborvec.loader.store import access, matching, records
from arborvec.loader.store.batches import write_rows
from arborvec.loader.store.records import Record, State


def is_stored(db: Database, lang: str, partial: bool) -> bool:
    """Whether an import, of a part or of the whole, would add nothing."""
    record = records.find(db, "WordNet", lang)
    return bool(record and record.ready and (partial or not record["partial"]))


def write_wordnet(db: Database, lexicon: Lexicon, *, partial: bool) -> Record:
    """Write what is missing, so that this also completes a part or an import that was cut off."""
    with access.writing(db, "importing WordNet") as db:
        if is_stored(db, lexicon.lang, partial):
            return records.require(db, "WordNet", lexicon.lang)
        record = records.find(db, "WordNet", lexicon.lang)
        record = record or records.create(db, "WordNet", name=lexicon.lang)
        record.update(db, state=State.UNFINISHED.value)
        stored = db.read("wordnet/synsets")[0]["synsets"]
        ids = {name: element for name, element, *_ in stored}
        synsets = [list(synset) for synset in lexicon.synsets if synset.name not in ids]
        made = write_rows(
            db, "Writing synsets", "wordnet/create_synsets", "synsets", synsets, threads=2
        )
        ids.update(zip((name for name, *_ in synsets), made, strict=True))

        linked = {(name, above) for name, *_, aboves in stored for above, _ in aboves}
        edges = [
            (ids[edge.below], ids[edge.above], edge.instance)
            for edge in lexicon.hypernyms
            if (edge.below, edge.above) not in linked
        ]
        write_rows(db, "Writing hypernyms", "wordnet/create_hypernyms", "edges", edges)

        present = {name for name, _ in db.read("wordnet/words", lang=lexicon.lang)[0]["words"]}
        words = [
            (
                name,
                None if name == name.lower() else name.lower(),
                [(ids[sense.synset], rank, sense.share) for rank, sense in enumerate(senses, 1)],
            )
            for name, senses in lexicon.words.items()
            if name not in present
        ]
        write_rows(db, "Writing words", "wordnet/create_words", "words", words, lang=lexicon.lang)
        matching.match_truth(db, record)
        counts = {"synsets": len(lexicon.synsets), "words": len(lexicon.words)}
        return record.update(db, state=State.READY.value, partial=partial, **counts)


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
