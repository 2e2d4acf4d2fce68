// Moves one end of relationships to another node.
// $ids: the relationships' element ids
// $tree: the tree's name
// $giver: the key of the node that loses them
// $taker: the element id of the node that gets them
MATCH (taker) WHERE elementId(taker) = $taker
UNWIND $ids AS id
MATCH (from)-[old]->(to) WHERE elementId(old) = id
WITH taker, from, old, to, coalesce(from.arborvec AND from.tree = $tree AND from.key = $giver, false) AS leaves
WITH old, CASE WHEN leaves THEN taker ELSE from END AS low, CASE WHEN leaves THEN to ELSE taker END AS high
CREATE (low)-[new:$(type(old))]->(high)
SET new = properties(old)
DELETE old
