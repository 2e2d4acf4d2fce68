// A tree's entities, deepest first, so that no node is deleted while it has many children.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
WITH elementId(entity) AS id, entity.depth AS depth ORDER BY depth DESC
RETURN collect(id) AS ids
