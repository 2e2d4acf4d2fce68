// What models predict as an entity's hypernyms.
// $tree: the tree's name
// $name: the entity's key or name
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH (entity)-[edge:PREDICTED_HYPERNYM]->(hypernym) WHERE NOT edge.model ENDS WITH '#staged'
RETURN edge.model AS model, hypernym.name AS name, edge.score AS score ORDER BY model, edge.rank
