// One block of vectors.
// $id: its element id
MATCH (block) WHERE elementId(block) = $id
RETURN block.keys AS keys, block.power AS power, block.vectors AS vectors
