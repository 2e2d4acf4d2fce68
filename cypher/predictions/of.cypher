// The predictions of those of these entities that have any, each as [child, parent, properties].
// $tree: the tree's name
// $keys: the entities' keys
// $incoming: whether to give those that point at them too
UNWIND $keys AS key
MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
WITH key, coalesce(entity.trained_in, []) AS trained_in, [
  (entity)-[edge:PREDICTED_HYPERNYM]-(other) WHERE other.arborvec AND ($incoming OR startNode(edge) = entity) |
  [startNode(edge).key, endNode(edge).key, properties(edge)]
] AS edges
WHERE size(edges) + size(trained_in) > 0
RETURN key, trained_in, edges
