// Replaces the edges to other entities than the parent. One that stays keeps the user's properties.
// $rows: [element id, [[type, other's element id, properties], ...]] each
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
CALL (node, row) {
  MATCH (node)-[old:RUNNER_UP|ALSO_UNDER|REJECTED_PARENT|SUGGESTED_PARENT]->(other {arborvec: true})
  WHERE NOT [type(old), elementId(other)] IN [link IN row[1] | link[..2]]
  DELETE old
}
WITH node, row UNWIND row[1] AS link
MATCH (other) WHERE elementId(other) = link[1]
WITH node, other, link, [(node)-[old]->(other) WHERE type(old) = link[0] | old] AS kept
FOREACH (old IN kept | SET old += link[2])
WITH node, other, link WHERE size(kept) = 0
CREATE (node)-[edge:$(link[0])]->(other)
SET edge = link[2]
