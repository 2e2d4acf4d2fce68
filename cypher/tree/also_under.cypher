// The further parents that an imported taxonomy gave.
// $tree: the tree's name
MATCH (child)-[:ALSO_UNDER]->(parent) WHERE child.tree = $tree AND child.arborvec AND parent.arborvec
RETURN child.key AS child, parent.key AS parent ORDER BY parent
