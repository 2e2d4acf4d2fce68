// Everything below an entity, level by level.
// $tree: the tree's name
// $name: the entity's key or name
// $limit = 1000000: the most rows to return
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
CALL (entity) {
  MATCH (entity)<-[:PARENT*]-(below)
  RETURN DISTINCT below
}
WITH below ORDER BY below.depth, below.rank LIMIT $limit
MATCH (below)-[:PARENT]->(parent)
RETURN below.name AS name, below.key AS key, parent.name AS parent, below.depth AS depth
