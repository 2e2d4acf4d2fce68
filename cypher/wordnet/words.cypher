// The stored words of a language, with their senses.
// $lang: the language
MATCH (word:Word {lang: $lang, arborvec: true}) WHERE word.name IS NOT NULL
RETURN collect([
  word.name, [(word)-[sense:SENSE]->(synset {arborvec: true}) | [sense.rank, synset.name, sense.share]]
]) AS words
