// Judges edges against WordNet. A hypernym lies 1 to 5 hops up from any sense.
// $tree: the tree's name
// $pairs = null: [child's key, parent's key] each, to judge in place of the stored edges
// $relationship = "PARENT": the type of the stored edges
// $each = false: whether to return each edge's verdict too
CALL () {
  UNWIND CASE WHEN $pairs IS NULL THEN [1] ELSE [] END AS _
  MATCH (child:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK child:Entity(tree, key)
  WHERE child.key IS NOT NULL
  MATCH (child)-[edge:PARENT|RUNNER_UP]->(parent) WHERE type(edge) = $relationship
  RETURN child, parent
  UNION ALL
  UNWIND coalesce($pairs, []) AS pair
  MATCH (child:Entity {tree: $tree, key: pair[0], arborvec: true})
  MATCH (parent:Entity {tree: $tree, key: pair[1], arborvec: true})
  RETURN child, parent
}
WITH child, parent,
  COLLECT { MATCH (child)-[:MATCHES]->(:Word {arborvec: true})-[:SENSE]->(s) RETURN s } AS low,
  COLLECT { MATCH (parent)-[:MATCHES]->(:Word {arborvec: true})-[:SENSE]->(s) RETURN s } AS high
WHERE size(low) > 0 AND size(high) > 0
WITH child, parent, low, high,
  COLLECT { UNWIND low AS s MATCH (s)-[:HYPERNYM]->(up) RETURN up } AS just_above_low,
  COLLECT { UNWIND low AS s MATCH (s)-[:HYPERNYM*1..5]->(up) RETURN up } AS above_low,
  COLLECT { UNWIND high AS s MATCH (s)-[:HYPERNYM*1..5]->(up) RETURN up } AS above_high
WITH child, parent,
  any(s IN high WHERE s IN above_low) AS directed,
  any(s IN low WHERE s IN above_high) AS reversed,
  any(s IN high WHERE s IN just_above_low) AS one_hop,
  any(s IN high WHERE s IN low) AS synonym
RETURN count(*) AS edges,
  avg(toInteger(directed)) AS directed,
  avg(toInteger(reversed)) AS reversed,
  avg(toInteger(directed OR reversed)) AS undirected,
  avg(toInteger(one_hop)) AS one_hop,
  avg(toInteger(synonym)) AS synonym,
  collect(CASE WHEN $each THEN [child.key, parent.key, directed, reversed, one_hop, synonym] END) AS verdicts
