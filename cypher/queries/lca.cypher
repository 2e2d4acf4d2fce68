// The lowest common ancestor of two entities.
// $tree: the tree's name
// $a: one entity's key or name
// $b: the other's
UNWIND [$a, $b] AS wanted
CALL (wanted) {
  OPTIONAL MATCH (keyed:Entity {tree: $tree, key: wanted, arborvec: true})
  OPTIONAL MATCH (named:Entity {tree: $tree, name: wanted, arborvec: true}) WHERE keyed IS NULL
  WITH coalesce(keyed, named) AS entity LIMIT 1
  MATCH (entity)-[:PARENT*0..]->(above)
  RETURN DISTINCT above
}
WITH above, count(*) AS sides WHERE sides = 2
RETURN above.name AS name, above.key AS key, above.depth AS depth ORDER BY depth DESC LIMIT 1
