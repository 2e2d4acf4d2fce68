// The pinned edges, by key. The root's key is empty.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[edge:PARENT {pinned: true}]->(parent)
RETURN entity.key AS child, parent.key AS parent ORDER BY entity.rank
