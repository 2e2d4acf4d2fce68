// Writes words, each with all its senses.
// $lang: the language
// $words: [name, lower-case name if it differs, [[synset's element id, rank, share], ...]] each
UNWIND $words AS row
CREATE (word:Word {arborvec: true, lang: $lang, name: row[0], folded: row[1]})
WITH word, row UNWIND row[2] AS sense
MATCH (synset) WHERE elementId(synset) = sense[0]
CREATE (word)-[:SENSE {rank: sense[1], share: sense[2]}]->(synset)
