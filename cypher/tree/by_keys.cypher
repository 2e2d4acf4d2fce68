// The entities that have these keys.
// $tree: the tree's name
// $keys: the keys
UNWIND $keys AS key
MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
RETURN key, elementId(entity) AS id, entity.name AS name, entity.depth AS depth
