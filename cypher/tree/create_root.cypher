// Writes a tree's artificial root.
// $tree: the tree's name
CREATE (root:Entity:Root {arborvec: true, tree: $tree, key: '', name: '(root)', rank: 0, depth: 0})
RETURN elementId(root) AS id
