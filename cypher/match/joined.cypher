// Each edge from a tree's entities to the user's nodes.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[edge:MATCHES {arborvec: true}]->(source)
RETURN collect([entity.key, elementId(source), coalesce(edge.key, entity.key)]) AS edges
