// The keys of a tree's entities, without the root's.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key > ''
RETURN collect(entity.key) AS keys
