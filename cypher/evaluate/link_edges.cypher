// Judges lists of edges against a link graph: the child's page should link to the parent's.
// Gives a row for each list that has edges.
// $tree: the tree's name
// $graph: the graph's name
// $keys: the entities, each of which matches a page
// $lists: lists of edges, each edge the places in $keys of a child and its parent
// $constant: whether to add a last list, with every entity under the one that most others link to
// $each: whether to return each edge's verdict too
UNWIND range(0, size($keys) - 1) AS place
MATCH (entity:Entity {tree: $tree, key: $keys[place], arborvec: true})
WITH place, [(entity)-[:MATCHES]->(page) WHERE page.graph = $graph AND page.arborvec | page] AS pages
ORDER BY place
WITH collect(pages) AS pages
CALL (pages) {
  UNWIND CASE WHEN $constant THEN range(0, size(pages) - 1) ELSE [] END AS place
  UNWIND pages[place] AS page
  WITH place, COUNT {
    (page)<-[:LINKS_TO]-()<-[:MATCHES]-(child:Entity) WHERE child.tree = $tree
  } AS hits
  ORDER BY hits DESC, place LIMIT 1
  RETURN collect(place)[0] AS top
}
WITH pages, $keys[top] AS constant, $lists + CASE
  WHEN $constant THEN [[p IN range(0, size($keys) - 1) WHERE p <> top | [p, top]]] ELSE []
END AS lists
UNWIND range(0, size(lists) - 1) AS list
UNWIND lists[list] AS edge
WITH list, constant, edge, pages[edge[0]] AS low, pages[edge[1]] AS high
WITH list, constant, edge,
  EXISTS { UNWIND low AS a UNWIND high AS b MATCH (a)-[:LINKS_TO]->(b) } AS directed,
  EXISTS { UNWIND low AS a UNWIND high AS b MATCH (a)<-[:LINKS_TO]-(b) } AS reversed
RETURN list, constant, count(*) AS edges,
  avg(toInteger(directed)) AS directed,
  avg(toInteger(reversed)) AS reversed,
  avg(toInteger(directed OR reversed)) AS undirected,
  null AS one_hop,
  null AS synonym,
  collect(CASE WHEN $each THEN [edge[0], edge[1], directed, reversed, null, null] END) AS verdicts
