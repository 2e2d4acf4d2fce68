// Writes nodes that have no edge yet.
// $tree: the tree's name
// $rows: [key, labels, properties] each
UNWIND $rows AS row
CREATE (node:$(row[1]) {arborvec: true, tree: $tree, key: row[0]})
SET node += row[2]
RETURN collect(elementId(node)) AS ids
