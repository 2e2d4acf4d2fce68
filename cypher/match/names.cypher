// The names and identifying values of the user's nodes, by which to tell that they have changed.
// $label: their label
// $name: the property that names them
// $identifier: the property that identifies them
MATCH (node:$($label)) WHERE node.arborvec IS NULL
RETURN collect([toStringOrNull(node[$name]), toStringOrNull(node[$identifier])]) AS names
