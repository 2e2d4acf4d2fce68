// The other children of an entity's parent.
// $tree: the tree's name
// $name: the entity's key or name
// $limit = 1000: the most rows to return
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH (entity)-[:PARENT]->()<-[:PARENT]-(sibling)
RETURN sibling.name AS name, sibling.key AS key ORDER BY sibling.rank LIMIT $limit
