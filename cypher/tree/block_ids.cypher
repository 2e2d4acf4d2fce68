// A tree's blocks of vectors, in order.
// $tree: the tree's name
MATCH (block:VectorBlock {tree: $tree, arborvec: true})
RETURN elementId(block) AS id, block.first AS first, block.rows AS rows ORDER BY first
