// Mends the depths in the subtrees of entities that have a new parent, in any order.
// $tree: the tree's name
// $keys: their keys
UNWIND $keys AS key
CALL (key) {
  MATCH (child:Entity {tree: $tree, key: key, arborvec: true})
  MATCH (child)-[:PARENT]->(parent {arborvec: true})
  WITH child, parent.depth + 1 - child.depth AS change WHERE change <> 0
  CALL (child) {
    MATCH (child)<-[:PARENT*0..]-(below)
    RETURN DISTINCT below
  }
  WITH below, change, below.depth AS before WHERE below.arborvec
  SET below.depth = before + change
  RETURN max(CASE WHEN change > 0 THEN before + change ELSE before END) AS deepest
}
RETURN coalesce(max(deepest), 0) AS deepest
