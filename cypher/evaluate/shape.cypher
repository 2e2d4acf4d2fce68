// Counts a tree's entities and the edges to its root.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
RETURN count(entity) - 1 AS entities, count(CASE WHEN entity.depth = 1 THEN 1 END) AS root_edges
