// Your own nodes under the category that best fits a vector, the nearest first. It needs `index`.
// $tree: the tree's name
// $vector: a list of numbers; `arborvec query` also takes a text
// $limit = 10: the most rows to return
MATCH (tree:Tree {name: $tree, arborvec: true})
CALL db.index.vector.queryNodes(tree.index, 100, $vector) YIELD node AS best, score AS fit
MATCH (best)-[:PARENT]->(parent)
// An item stands for its category.
WITH tree, fit, CASE
  WHEN best:Category OR parent:Root OR EXISTS { (best)<-[:PARENT]-() } THEN best ELSE parent
END AS category
// A category that holds nothing of yours is passed over.
WHERE EXISTS { (category)<-[:PARENT|ALSO_UNDER*0..]-()-[:MATCHES]->(own) WHERE own.arborvec IS NULL }
WITH tree, category ORDER BY fit DESC LIMIT 1
CALL (category) {
  MATCH (category)<-[:PARENT|ALSO_UNDER*0..]-(below)
  RETURN DISTINCT below
}
MATCH (below)-[:MATCHES]->(node) WHERE node.arborvec IS NULL
WITH category, node, max(CASE tree.metric
  WHEN 'l2' THEN vector.similarity.euclidean(below.arborvec_vector, $vector)
  ELSE vector.similarity.cosine(below.arborvec_vector, $vector)
END) AS score
RETURN category.name AS category, node, score ORDER BY coalesce(score, 0) DESC LIMIT $limit
