// The keys of the entities that a ground truth knows, in insertion order.
// $tree: the tree's name
// $graph: a link graph's name, or null for WordNet
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
WITH entity WHERE EXISTS {
  (entity)-[:MATCHES]->(truth {arborvec: true})
  WHERE CASE WHEN $graph IS NULL THEN truth:Word ELSE truth.graph = $graph END
}
WITH entity ORDER BY entity.rank
RETURN collect(entity.key) AS keys
