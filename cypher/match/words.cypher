// Joins entities to WordNet's words: as written, or else case-folded.
// $ids: element ids
// $lang: the tree's language
// $caseless: whether the tree's names have no capitals
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
WITH entity, replace(entity.name, '_', ' ') AS name WHERE NOT entity:Root
OPTIONAL MATCH (written:Word {lang: $lang, name: name, arborvec: true})
OPTIONAL MATCH (folded:Word {lang: $lang, folded: name, arborvec: true})
  WHERE $caseless AND written IS NULL
WITH entity, coalesce(written, folded) AS word
WHERE word IS NOT NULL AND NOT EXISTS { (entity)-[:MATCHES]->(word) }
CREATE (entity)-[:MATCHES]->(word)
