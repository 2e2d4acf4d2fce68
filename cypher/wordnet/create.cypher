// Writes a part of WordNet. The lists of one kind run in step. A synset is known by its place
// in $names followed by $stored.
// $names: each new synset's name
// $kinds: its part of speech
// $glosses: its gloss
// $depths: its longest path to a top
// $stored: the element ids of synsets that are there already
// $belows: each hypernym edge's lower synset
// $aboves: its upper synset
// $instances: whether it is an instance edge
// $lang: the language
// $words: each new word
// $folded: its lower-case form if that differs, or null
// $speakers: each sense's place in $words
// $meanings: its synset
// $ranks: its place among the word's senses, from 1
// $shares: its share of the word's uses
CALL () {
  UNWIND range(0, size($names) - 1) AS i
  CREATE (synset:Synset {
    arborvec: true, name: $names[i], pos: $kinds[i], gloss: $glosses[i], depth: $depths[i]
  })
  RETURN collect(synset) AS made
}
CALL () {
  UNWIND $stored AS id
  MATCH (synset) WHERE elementId(synset) = id
  RETURN collect(synset) AS found
}
CALL () {
  UNWIND range(0, size($words) - 1) AS i
  CREATE (word:Word {arborvec: true, lang: $lang, name: $words[i], folded: $folded[i]})
  RETURN collect(word) AS words
}
WITH made, words, made + found AS synsets
CALL (synsets) {
  UNWIND range(0, size($belows) - 1) AS i
  WITH i, synsets[$belows[i]] AS below, synsets[$aboves[i]] AS above
  CREATE (below)-[:HYPERNYM {instance: $instances[i]}]->(above)
}
CALL (synsets, words) {
  UNWIND range(0, size($speakers) - 1) AS i
  WITH i, words[$speakers[i]] AS word, synsets[$meanings[i]] AS synset
  CREATE (word)-[:SENSE {rank: $ranks[i], share: $shares[i]}]->(synset)
}
RETURN [synset IN made | elementId(synset)] AS ids
