// Nodes of a tree as [labels, properties], and their edges as [from, type, to, properties].
// An edge to a node that the tree was read from is [from, null, its key there, its value].
// $ids: element ids
// $tree: the tree's name
// $identifier: the property that identifies the user's nodes, or null
// $models: the models whose predictions are whole
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
CALL (node) {
  MATCH (node)-[edge]-(other)
  WITH edge, other, startNode(edge) = node AS leaves,
    coalesce(other.arborvec AND other.tree = $tree, false) AS inside
  RETURN collect(CASE
    WHEN inside AND leaves AND (type(edge) <> 'PREDICTED_HYPERNYM' OR edge.model IN $models)
      THEN [node.key, type(edge), other.key, properties(edge)]
    WHEN type(edge) = 'MATCHES' AND edge.arborvec
      THEN [node.key, null, coalesce(edge.key, node.key), coalesce(toStringOrNull(other[coalesce($identifier, '')]), node.name)]
  END) AS edges,
  count(CASE WHEN NOT inside AND NOT coalesce(type(edge) = 'MATCHES' AND (edge.arborvec OR other.arborvec), false) THEN 1 END) AS outside
}
// The vector index is made anew from the tree.
WITH collect([
  [label IN labels(node) WHERE NOT label STARTS WITH 'arborvec_vectors_'],
  CASE WHEN node.arborvec_checksum IS NULL THEN properties(node)
    ELSE node {.*, arborvec_vector: null, arborvec_checksum: null} END
]) AS nodes, collect(edges) AS lists, sum(outside) AS left_out
RETURN nodes, COLLECT { UNWIND lists AS list UNWIND list AS edge RETURN edge } AS edges, left_out
