// The parents that were rejected, for entities and for waiting newcomers.
// $tree: the tree's name
MATCH (child)-[:REJECTED_PARENT]->(parent) WHERE child.tree = $tree AND child.arborvec AND parent.arborvec
RETURN child.key AS child, collect(parent.key) AS parents
