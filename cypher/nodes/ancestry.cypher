// These entities and all above them, each with its parent and its further parents.
// $tree: the tree's name
// $keys: the entities' keys
UNWIND $keys AS key
MATCH (low:Entity {tree: $tree, key: key, arborvec: true})
CALL (low) {
  MATCH (low)-[:PARENT|ALSO_UNDER*0..]->(node)
  RETURN DISTINCT node
}
WITH DISTINCT node WHERE node.arborvec
RETURN collect([node.key, [(node)-[:PARENT]->(up) WHERE up.arborvec | up.key][..1]
  + [(node)-[:ALSO_UNDER]->(other) WHERE other.arborvec | other.key]]) AS nodes
