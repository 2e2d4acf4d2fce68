// A tree's nodes that lie outside it: waiting newcomers, and what is left of removed entities.
// $tree: the tree's name
CALL () {
  MATCH (node:Newcomer {tree: $tree, arborvec: true}) WHERE node.key IS NOT NULL RETURN node
  UNION ALL
  MATCH (node:Removed {tree: $tree, arborvec: true}) WHERE node.key IS NOT NULL RETURN node
}
RETURN elementId(node) AS id, node.key AS key, node:Newcomer AS waiting, node.made_by AS made_by
