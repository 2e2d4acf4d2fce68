// The nodes that have one of arborvec's edges to any of these entities.
// $tree: the tree's name
// $keys: the entities' keys
UNWIND $keys AS key
MATCH (:Entity {tree: $tree, key: key, arborvec: true})
  <-[:PARENT|RUNNER_UP|ALSO_UNDER|REJECTED_PARENT|SUGGESTED_PARENT]-(node {arborvec: true})
RETURN collect(DISTINCT node.key) AS keys
