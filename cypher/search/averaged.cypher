// The entities with no vector of their own whose mean takes in these, or that are among them.
// The deepest comes first, each with its children.
// $tree: the tree's name
// $keys: the entities' keys
UNWIND $keys AS key
MATCH (low:Entity {tree: $tree, key: key, arborvec: true})
MATCH (low) (()-[:PARENT]->(up WHERE up.slot = 0))* (entity)
WITH DISTINCT entity WHERE entity.slot = 0
RETURN entity.key AS key, [(entity)<-[:PARENT]-(child {arborvec: true}) | child.key] AS children
ORDER BY entity.depth DESC
