// A user's nodes that carry a vector.
// $label: their label
// $name: the property that names them
// $vector: the property that holds the vector
// $key: a property that identifies them, or null
// $count: a property that holds a count, or null
// $limit: the most to read
MATCH (node:$($label)) WHERE node.arborvec IS NULL
RETURN elementId(node) AS id, node[$name] AS name, node[$vector] AS vector,
  node[coalesce($key, $name)] AS key, node[coalesce($count, $name)] AS count
LIMIT $limit
