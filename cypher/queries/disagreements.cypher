// Edges that WordNet has only the other way round.
// $tree: the tree's name
// $limit = 100: the most rows to return
MATCH (child:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK child:Entity(tree, key)
WHERE child.key IS NOT NULL
MATCH (child)-[:PARENT]->(parent)
WITH child, parent,
  COLLECT { MATCH (child)-[:MATCHES]->()-[:SENSE]->(s) RETURN s } AS low,
  COLLECT { MATCH (parent)-[:MATCHES]->()-[:SENSE]->(s) RETURN s } AS high
WHERE EXISTS { UNWIND high AS s MATCH (s)-[:HYPERNYM*1..5]->(up) WHERE up IN low }
  AND NOT EXISTS { UNWIND low AS s MATCH (s)-[:HYPERNYM*1..5]->(up) WHERE up IN high }
WITH child, parent ORDER BY child.rank LIMIT $limit
RETURN child.name AS child, parent.name AS parent
