// A user's nodes that carry a vector.
// $label: their label
// $name: the property that names them
// $vector: the property that holds the vector
// $identifier: the property that identifies them
// $count: a property that holds a count, or null
// $definition: a property that holds a definition, or null
// $tree: a tree that may have them already, or null
// $limit: the most to read
MATCH (node:$($label)) WHERE node.arborvec IS NULL
RETURN elementId(node) AS id, node[$name] AS name, node[$vector] AS vector,
  node[$identifier] AS key, toStringOrNull(node[$identifier]) AS value, node[coalesce($count, $name)] AS count,
  CASE WHEN $definition IS NOT NULL THEN node[$definition] END AS definition,
  CASE WHEN $tree IS NOT NULL THEN [
    (node)<-[edge:MATCHES {arborvec: true}]-(entity) WHERE entity.tree = $tree | coalesce(edge.key, entity.key)
  ][0] END AS stored_key
LIMIT $limit
