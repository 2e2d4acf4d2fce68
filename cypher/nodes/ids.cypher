// The element ids of a tree's entities, newcomers and removed entities with these keys.
// $tree: the tree's name
// $keys: the keys
UNWIND $keys AS key
OPTIONAL MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
OPTIONAL MATCH (newcomer:Newcomer {tree: $tree, key: key, arborvec: true}) WHERE entity IS NULL
OPTIONAL MATCH (removed:Removed {tree: $tree, key: key, arborvec: true}) WHERE entity IS NULL
WITH key, coalesce(entity, newcomer, removed) AS node WHERE node IS NOT NULL
RETURN collect([key, elementId(node)]) AS found
