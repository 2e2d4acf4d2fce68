// Stores the vectors of runs of entities. A later block overrides an earlier one, key by key.
// $tree: the tree's name
// $blocks: each with the slot of its `first` row, the `keys`, their `power` as little-endian
// float64, and their raw `vectors` as little-endian float32, or null if only the power changed
UNWIND $blocks AS block
CREATE (:VectorBlock {
  arborvec: true, tree: $tree, first: block.first, rows: size(block.keys),
  keys: block.keys, power: block.power, vectors: block.vectors
})
