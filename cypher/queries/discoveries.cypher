// Confident predictions that WordNet lacks.
// $tree: the tree's name
// $confidence = 0.5: the least score
// $limit = 100: the most rows to return
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
MATCH (entity)-[edge:PREDICTED_HYPERNYM]->(hypernym)
WHERE edge.score >= $confidence AND NOT edge.model ENDS WITH '#staged'
WITH entity, edge, hypernym,
  COLLECT { MATCH (hypernym)-[:MATCHES]->()-[:SENSE]->(s) RETURN s } AS high
WHERE NOT EXISTS { (entity)-[:MATCHES]->()-[:SENSE]->()-[:HYPERNYM*1..5]->(up) WHERE up IN high }
RETURN entity.name AS name, hypernym.name AS hypernym, edge.model AS model, edge.score AS score
ORDER BY score DESC LIMIT $limit
