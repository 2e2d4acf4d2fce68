// The vectors that are on these entities.
// $tree: the tree's name
// $keys: the entities' keys
UNWIND $keys AS key
MATCH (entity:Entity {tree: $tree, key: key, arborvec: true}) WHERE entity.arborvec_checksum IS NOT NULL
RETURN collect([key, entity.arborvec_vector]) AS vectors
