// The keys of a tree's nodes of which a person may have said something.
// $tree: the tree's name
CALL () {
  MATCH (node:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK node:Entity(tree, key)
  WHERE node.key IS NOT NULL
  WITH node WHERE node.decision IS NOT NULL OR node.listed_as IS NOT NULL OR node.named OR node.merged
    OR node.made_by = 'hand' AND node:Category
    OR any(edge IN [(node)-[e:PARENT|REJECTED_PARENT]->() | e] WHERE edge.pinned OR type(edge) <> 'PARENT')
  RETURN node
  UNION ALL MATCH (node:Newcomer {tree: $tree, arborvec: true}) WHERE node.key IS NOT NULL RETURN node
  UNION ALL MATCH (node:Removed {tree: $tree, arborvec: true}) WHERE node.key IS NOT NULL RETURN node
}
RETURN collect(node.key) AS keys
