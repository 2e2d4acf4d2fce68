// The entities that have no vector, in a tree that has vectors.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
WITH entity WHERE entity.slot = 0
RETURN collect(entity.key) AS keys
