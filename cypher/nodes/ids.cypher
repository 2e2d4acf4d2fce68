// The element ids of a tree's entities, newcomers and removed entities with these keys.
// $tree: the tree's name
// $keys: the keys
UNWIND $keys AS key
OPTIONAL MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
// A null key is looked up in no index.
WITH key, entity, CASE WHEN entity IS NULL THEN key END AS missing
OPTIONAL MATCH (newcomer:Newcomer {tree: $tree, key: missing, arborvec: true})
OPTIONAL MATCH (removed:Removed {tree: $tree, key: missing, arborvec: true})
WITH key, coalesce(entity, newcomer, removed) AS node WHERE node IS NOT NULL
RETURN collect([key, elementId(node)]) AS found
