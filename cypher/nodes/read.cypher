// All that arborvec keeps on the nodes with these keys.
// $tree: the tree's name
// $keys: the keys
// $properties: the names of the properties to read
// $identifier: the property that identifies the user's nodes, or null
UNWIND $keys AS key
OPTIONAL MATCH (entity:Entity {tree: $tree, key: key, arborvec: true})
OPTIONAL MATCH (newcomer:Newcomer {tree: $tree, key: key, arborvec: true}) WHERE entity IS NULL
OPTIONAL MATCH (removed:Removed {tree: $tree, key: key, arborvec: true}) WHERE entity IS NULL
WITH key, coalesce(entity, newcomer, removed) AS node WHERE node IS NOT NULL
RETURN collect([
  key,
  CASE WHEN node:Category THEN 'Category' WHEN node:Entity THEN 'Entity'
    WHEN node:Newcomer THEN 'Newcomer' ELSE 'Removed' END,
  [name IN keys(node) WHERE name IN $properties | [name, node[name]]],
  [(node)-[edge:PARENT|RUNNER_UP|ALSO_UNDER|REJECTED_PARENT|SUGGESTED_PARENT]->(other) WHERE other.arborvec |
    [type(edge), other.key, edge.rank, edge.distance, edge.score, edge.pinned, edge.known]],
  [(node)-[edge:MATCHES {arborvec: true}]->(source) | [
    elementId(source), coalesce(edge.key, key),
    CASE WHEN $identifier IS NULL THEN node.name ELSE toStringOrNull(source[$identifier]) END
  ]]
]) AS nodes
