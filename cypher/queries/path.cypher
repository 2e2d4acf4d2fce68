// An entity's path to the root, for Neo4j Browser to draw.
// $tree: the tree's name
// $name: the entity's key or name
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH path = (entity)-[:PARENT*1..4000]->(:Root)
RETURN path
