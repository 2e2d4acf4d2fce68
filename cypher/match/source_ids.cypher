// The user's nodes that a tree was read from.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[:MATCHES {arborvec: true}]->(source)
RETURN entity.key AS key, elementId(source) AS id
