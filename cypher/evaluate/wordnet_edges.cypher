// Judges lists of edges against WordNet. A hypernym lies 1 to 5 hops up from any sense.
// Gives a row for each list that has edges. WordNet is walked once, however many lists there are.
// $tree: the tree's name
// $keys: the entities, each of which matches a word
// $lists: lists of edges, each edge the places in $keys of a child and its parent
// $constant: whether to add a last list, with every entity under the hypernym of the most others
// $each: whether to return each edge's verdict too
UNWIND range(0, size($keys) - 1) AS place
MATCH (entity:Entity {tree: $tree, key: $keys[place], arborvec: true})
OPTIONAL MATCH (entity)-[:MATCHES]->(:Word {arborvec: true})-[:SENSE]->(sense)
OPTIONAL MATCH (sense)-[:HYPERNYM]->(near)
// Many senses share a direct hypernym, and so the walk above it.
WITH near, collect([place, sense]) AS below
WITH near, below, [(near)-[:HYPERNYM*0..4]->(far) | far] AS far
UNWIND below AS each
WITH each[0] AS place, collect(each[1]) AS senses, collect(near) AS near, collect(far) AS far
WITH place, senses, near, reduce(joined = [], part IN far | joined + part) AS above ORDER BY place
WITH collect(senses) AS senses, collect(near) AS near, collect(above) AS above
CALL (above) {
  UNWIND CASE WHEN $constant THEN range(0, size(above) - 1) ELSE [] END AS place
  UNWIND above[place] AS synset
  WITH synset, collect(DISTINCT place) AS below
  MATCH (synset)<-[:SENSE]-(:Word)<-[:MATCHES]-(parent:Entity) WHERE parent.tree = $tree
  // Senses overlap, so their sizes only bound the count. Those that can lead are counted properly.
  WITH parent, collect(below) AS groups, sum(size(below)) AS at_most, max(size(below)) - 1 AS at_least
  WITH collect([parent, groups, at_most]) AS candidates, max(at_least) AS to_beat
  UNWIND [candidate IN candidates WHERE candidate[2] >= to_beat] AS candidate
  WITH candidate[0] AS parent, candidate[1] AS groups
  WITH parent, COUNT {
    UNWIND groups AS below UNWIND below AS place
    WITH parent, place WHERE $keys[place] <> parent.key RETURN DISTINCT place
  } AS hits
  ORDER BY hits DESC, parent.rank LIMIT 1
  RETURN coalesce(collect(parent.key)[0], $keys[0]) AS constant
}
WITH senses, near, above, constant, [p IN range(0, size($keys) - 1) WHERE $keys[p] = constant][0] AS top
WITH senses, near, above, constant, $lists + CASE
  WHEN $constant THEN [[p IN range(0, size($keys) - 1) WHERE p <> top | [p, top]]] ELSE []
END AS lists
UNWIND range(0, size(lists) - 1) AS list
UNWIND lists[list] AS edge
WITH list, constant, edge, senses[edge[0]] AS low, senses[edge[1]] AS high,
  near[edge[0]] AS near_low, above[edge[0]] AS above_low, above[edge[1]] AS above_high
WITH list, constant, edge, low, high, near_low,
  any(s IN high WHERE s IN above_low) AS directed,
  any(s IN low WHERE s IN above_high) AS reversed
WITH list, constant, edge, directed, reversed,
  directed AND any(s IN high WHERE s IN near_low) AS one_hop,
  any(s IN high WHERE s IN low) AS synonym
RETURN list, constant, count(*) AS edges,
  avg(toInteger(directed)) AS directed,
  avg(toInteger(reversed)) AS reversed,
  avg(toInteger(directed OR reversed)) AS undirected,
  avg(toInteger(one_hop)) AS one_hop,
  avg(toInteger(synonym)) AS synonym,
  collect(CASE WHEN $each THEN [edge[0], edge[1], directed, reversed, one_hop, synonym] END) AS verdicts
