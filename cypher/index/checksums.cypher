// A tree's entities as [key, the checksum of the vector that is on it].
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key > ''
RETURN collect([entity.key, entity.arborvec_checksum]) AS entities
