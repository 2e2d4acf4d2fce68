// Writes entities, and the edges whose parent is in the same batch. The lists run in step.
// $tree: the tree's name
// $keys: each entity's key
// $names: its name
// $powers: its power
// $ranks: its place in the insertion order, from 1
// $depths: its edges to the root
// $parents: its parent's place in this batch, or -1
// $distances: the edge's length
// $scores: the edge's score
// $pins: true for a pinned edge, or null
// $known: true for a known or imported edge, or null
UNWIND range(0, size($keys) - 1) AS i
CREATE (entity:Entity {
  arborvec: true, tree: $tree, key: $keys[i], name: $names[i],
  power: $powers[i], rank: $ranks[i], depth: $depths[i]
})
WITH collect(entity) AS made
CALL (made) {
  UNWIND range(0, size(made) - 1) AS i
  WITH i, made[i] AS child, made[$parents[i]] AS parent WHERE $parents[i] >= 0
  CREATE (child)-[:PARENT {
    distance: $distances[i], score: $scores[i], pinned: $pins[i], known: $known[i]
  }]->(parent)
}
RETURN [entity IN made | elementId(entity)] AS ids
