// The entities nearest to a vector, among one entity and all below it. It needs `index`.
// $tree: the tree's name
// $name: the entity's key or name
// $vector: a list of numbers; `arborvec query` also takes a text
// $limit = 10: the most rows to return
MATCH (tree:Tree {name: $tree, arborvec: true})
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH tree, coalesce(keyed, named) AS entity
// Each is compared, since the index's nearest may all lie outside the subtree.
CALL (entity) {
  MATCH (entity)<-[:PARENT|ALSO_UNDER*0..]-(below)
  RETURN DISTINCT below
}
WITH below, CASE tree.metric
  WHEN 'l2' THEN vector.similarity.euclidean(below.arborvec_vector, $vector)
  ELSE vector.similarity.cosine(below.arborvec_vector, $vector)
END AS score WHERE score IS NOT NULL
RETURN below.name AS name, below.key AS key, score ORDER BY score DESC LIMIT $limit
