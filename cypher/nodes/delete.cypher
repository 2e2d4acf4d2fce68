// Deletes nodes with arborvec's edges. One that has anything of the user's stays, as Removed.
// $ids: element ids
// $properties: the names of arborvec's properties
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
CALL (node) {
  MATCH (node)-[edge]-(other)
  WHERE CASE type(edge)
    WHEN 'MATCHES' THEN edge.arborvec OR other.arborvec AND other.tree IS NULL
    WHEN 'PARENT', 'RUNNER_UP', 'PREDICTED_HYPERNYM', 'ALSO_UNDER', 'REJECTED_PARENT', 'SUGGESTED_PARENT'
      THEN other.arborvec
  END
  DELETE edge
}
// Neo4j 5.26 confuses two such lists if their variables have one name.
WITH node, EXISTS { (node)--() }
  OR any(name IN keys(node) WHERE NOT (name IN ['arborvec', 'tree', 'key', 'trained_in'] OR name IN $properties))
  OR any(label IN labels(node) WHERE NOT label IN ['Entity', 'Category', 'Newcomer', 'Removed']) AS kept
CALL (node, kept) {
  WITH node WHERE kept
  REMOVE node:Entity:Category:Newcomer, node.trained_in SET node:Removed
  // The name stays, so that the user can tell what it was.
  FOREACH (property IN [each IN $properties WHERE each <> 'name'] | SET node[property] = null)
}
CALL (node, kept) {
  WITH node WHERE NOT kept
  DELETE node
}
RETURN count(CASE WHEN kept THEN 1 END) AS kept
