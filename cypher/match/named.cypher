// The user's nodes that have one of these values.
// $label: their label
// $identifier: the property that has the value
// $values: a map with the values as its keys
MATCH (node:$($label)) WHERE node.arborvec IS NULL
WITH node, toStringOrNull(node[$identifier]) AS value WHERE $values[coalesce(value, '')]
RETURN elementId(node) AS id, value
