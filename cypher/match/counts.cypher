// How many of a tree's entities each ground truth knows. WordNet is the null graph.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[:MATCHES]->(truth:Word|Page {arborvec: true})
RETURN truth.graph AS graph, count(DISTINCT entity) AS entities
