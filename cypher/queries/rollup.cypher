// How many of your own nodes lie at or below each child of an entity.
// $tree: the tree's name
// $name = "": the entity's key or name; by default the root
// $sum = "": a numeric property of your nodes to add up
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
MATCH (entity)<-[:PARENT]-(child)
CALL (child) {
  MATCH (child)<-[:PARENT*0..]-(below)
  WITH DISTINCT below
  MATCH (below)-[:MATCHES]->(node) WHERE node.arborvec IS NULL
  WITH DISTINCT node
  RETURN count(node) AS nodes, sum(node[$sum]) AS total
}
RETURN child.name AS name, child.key AS key, nodes, total ORDER BY nodes DESC, child.rank
