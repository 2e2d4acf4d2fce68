// A tree's blocks of vectors, in order.
// $tree: the tree's name
// $after = 0: only those whose first slot is higher
MATCH (block:VectorBlock {tree: $tree, arborvec: true}) WHERE block.first > $after
RETURN elementId(block) AS id, block.first AS first, block.rows AS rows ORDER BY first
