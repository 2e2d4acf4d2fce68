// Stores the vectors of a run of entities.
// $tree: the tree's name
// $first: the rank of the first
// $keys: their keys
// $power: their powers, as little-endian float64
// $vectors: their raw vectors, as little-endian float32
CREATE (:VectorBlock {
  arborvec: true, tree: $tree, first: $first, rows: size($keys),
  keys: $keys, power: $power, vectors: $vectors
})
