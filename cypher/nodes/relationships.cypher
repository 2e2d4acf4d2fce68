// The user's own relationships of one node, but for those to itself and to one other.
// $tree: the tree's name
// $key: the node's key
// $other: the other's key
CALL () {
  MATCH (node:Entity {tree: $tree, key: $key, arborvec: true}) RETURN node
  UNION MATCH (node:Newcomer {tree: $tree, key: $key, arborvec: true}) RETURN node
  UNION MATCH (node:Removed {tree: $tree, key: $key, arborvec: true}) RETURN node
}
MATCH (node)-[edge]-(far)
WITH node, edge, far, coalesce(far.arborvec AND far.tree = $tree, false) AS inside
WHERE NOT (inside AND far.key IN [$key, $other]) AND NOT coalesce(CASE type(edge)
  WHEN 'MATCHES' THEN edge.arborvec OR far.arborvec AND far.tree IS NULL
  WHEN 'PARENT', 'RUNNER_UP', 'PREDICTED_HYPERNYM', 'ALSO_UNDER', 'REJECTED_PARENT', 'SUGGESTED_PARENT'
    THEN far.arborvec
END, false)
RETURN elementId(edge) AS id, properties(edge) AS properties,
  [type(edge), startNode(edge) = node, CASE WHEN inside THEN far.key ELSE elementId(far) END] AS ends
