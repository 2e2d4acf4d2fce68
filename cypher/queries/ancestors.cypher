// The entities from one entity's parent up to the root.
// $tree: the tree's name
// $name: the entity's key or name
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH (entity)-[:PARENT*]->(above)
WITH DISTINCT above
RETURN above.name AS name, above.key AS key, above.depth AS depth ORDER BY depth DESC
