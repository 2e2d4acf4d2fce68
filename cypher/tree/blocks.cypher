// Blocks of vectors.
// $ids: their element ids
// $keys = true: whether to read their keys and powers
UNWIND $ids AS id
MATCH (block) WHERE elementId(block) = id
RETURN block.first AS first,
  CASE WHEN $keys THEN block.keys END AS keys, CASE WHEN $keys THEN block.power END AS power,
  block.vectors AS vectors
