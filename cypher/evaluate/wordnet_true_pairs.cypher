// Counts the true (hyponym, hypernym) pairs among a tree's entities.
// $tree: the tree's name
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
RETURN sum(COUNT {
  MATCH (entity)-[:MATCHES]->(:Word {arborvec: true})-[:SENSE]->()-[:HYPERNYM*1..5]->(above)
  WITH DISTINCT entity, above
  MATCH (above)<-[:SENSE]-(:Word)<-[:MATCHES]-(other) WHERE other.tree = $tree AND other <> entity
  RETURN DISTINCT other
}) AS pairs
