// Writes nodes from a backup.
// $tree: the name of the tree that they belong to
// $nodes: [labels, properties] each
UNWIND $nodes AS row
CREATE (node:$(row[0]))
SET node = row[1], node.tree = $tree, node.arborvec = true
RETURN collect(elementId(node)) AS ids
