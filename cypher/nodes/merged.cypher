// The keys that were merged or folded into a tree's nodes, removed ones too.
// $tree: the tree's name
CALL () {
  MATCH (node:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK node:Entity(tree, key)
  WHERE node.key IS NOT NULL RETURN node
  UNION ALL MATCH (node:Removed {tree: $tree, arborvec: true}) WHERE node.key IS NOT NULL RETURN node
}
WITH node WHERE node.merged_keys IS NOT NULL
RETURN collect([node.key, node.merged_keys]) AS merged
