// Deletes nodes that arborvec has emptied. One that has anything of the user's stays, as Removed.
// $ids: element ids
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
// Neo4j 5.26 confuses two such lists if their variables have one name.
WITH node, EXISTS { (node)--() }
  OR any(name IN keys(node) WHERE NOT name IN ['arborvec', 'tree', 'key', 'name'])
  OR any(label IN labels(node) WHERE NOT label IN ['Entity', 'Category', 'Newcomer', 'Removed']) AS kept
CALL (node, kept) {
  WITH node WHERE kept
  REMOVE node:Entity:Category:Newcomer SET node:Removed
}
CALL (node, kept) {
  WITH node WHERE NOT kept
  DELETE node
}
RETURN count(CASE WHEN kept THEN 1 END) AS kept
