// An entity's children, the most powerful first.
// $tree: the tree's name
// $name: the entity's key or name
// $limit = 1000: the most rows to return
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH (entity)<-[edge:PARENT]-(child)
RETURN child.name AS name, child.key AS key, edge.distance AS distance
ORDER BY child.rank LIMIT $limit
