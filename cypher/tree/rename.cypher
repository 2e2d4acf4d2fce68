// Moves nodes into another tree.
// $ids: element ids
// $tree: the tree's name
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
SET entity.tree = $tree
