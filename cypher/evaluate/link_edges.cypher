// Judges edges against a link graph: the child's page should link to the parent's.
// $tree: the tree's name
// $graph: the graph's name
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
  [(child)-[:MATCHES]->(page) WHERE page.graph = $graph AND page.arborvec | page] AS low,
  [(parent)-[:MATCHES]->(page) WHERE page.graph = $graph AND page.arborvec | page] AS high
WHERE size(low) > 0 AND size(high) > 0
WITH child, parent,
  EXISTS { UNWIND low AS a UNWIND high AS b MATCH (a)-[:LINKS_TO]->(b) } AS directed,
  EXISTS { UNWIND low AS a UNWIND high AS b MATCH (a)<-[:LINKS_TO]-(b) } AS reversed
RETURN count(*) AS edges,
  avg(toInteger(directed)) AS directed,
  avg(toInteger(reversed)) AS reversed,
  avg(toInteger(directed OR reversed)) AS undirected,
  null AS one_hop,
  null AS synonym,
  collect(CASE WHEN $each THEN [child.key, parent.key, directed, reversed, null, null] END) AS verdicts
