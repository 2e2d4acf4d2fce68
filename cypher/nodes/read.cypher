// The nodes with these keys: the element id, the label, the properties, and arborvec's edges that leave each.
// $tree: the tree's name
// $keys: the keys
// $identifier: the property that identifies the user's nodes, or null
UNWIND $keys AS key
OPTIONAL MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
// A null key is looked up in no index.
WITH key, entity, CASE WHEN entity IS NULL THEN key END AS missing
OPTIONAL MATCH (newcomer:Newcomer {tree: $tree, key: missing, arborvec: true})
OPTIONAL MATCH (removed:Removed {tree: $tree, key: missing, arborvec: true})
WITH key, coalesce(entity, newcomer, removed) AS node WHERE node IS NOT NULL
RETURN collect([
  elementId(node),
  CASE WHEN node:Category THEN 'Category' WHEN node:Entity THEN 'Entity'
    WHEN node:Newcomer THEN 'Newcomer' ELSE 'Removed' END,
  node {.*, arborvec_vector: null},
  [(node)-[edge:PARENT|RUNNER_UP|ALSO_UNDER|REJECTED_PARENT|SUGGESTED_PARENT|MATCHES]->(other)
    WHERE CASE type(edge) WHEN 'MATCHES' THEN edge.arborvec ELSE other.arborvec END |
    CASE type(edge) WHEN 'MATCHES' THEN ['MATCHES', elementId(other), [
      coalesce(edge.key, key),
      CASE WHEN $identifier IS NULL THEN node.name ELSE toStringOrNull(other[$identifier]) END
    ]] ELSE [type(edge), other.key, properties(edge)] END]
]) AS nodes
