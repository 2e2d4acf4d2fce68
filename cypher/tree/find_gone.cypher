// The keys of the removed entities with this key or name.
// $tree: the tree's name
// $name: the key or name
MATCH (node:Removed {tree: $tree, arborvec: true})
WHERE node.key IS NOT NULL AND $name IN [node.key, node.name]
RETURN node.key AS key ORDER BY key
