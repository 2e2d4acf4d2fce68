// The entities nearest to a vector, each with its ancestors from the top. It needs `index`.
// $tree: the tree's name
// $vector: a list of numbers; `arborvec query` also takes a text
// $limit = 10: the most rows to return
MATCH (tree:Tree {name: $tree, arborvec: true})
// The index is approximate, and misses less when it is asked for more.
CALL db.index.vector.queryNodes(tree.index, $limit + 100, $vector) YIELD node, score
WITH node, score ORDER BY score DESC LIMIT $limit
RETURN node.name AS name, node.key AS key, score, COLLECT {
  MATCH (node)-[:PARENT*]->(above) WHERE NOT above:Root
  WITH DISTINCT above RETURN above.name ORDER BY above.depth
} AS ancestors
