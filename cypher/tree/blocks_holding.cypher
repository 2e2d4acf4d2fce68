// The blocks that hold the vectors in these slots.
// $tree: the tree's name
// $slots: the slots
// $most: the most rows that a block has
UNWIND $slots AS slot
MATCH (block:VectorBlock {tree: $tree, arborvec: true})
WHERE slot - $most < block.first <= slot AND slot < block.first + block.rows
RETURN collect(DISTINCT elementId(block)) AS ids
