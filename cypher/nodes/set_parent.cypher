// Replaces the edge to the parent. One that keeps its parent keeps any properties of the user's.
// $rows: [element id, parent's element id or null, the edge's properties] each
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
CALL (node, row) {
  MATCH (node)-[old:PARENT]->(parent {arborvec: true}) WHERE elementId(parent) <> coalesce(row[1], '')
  DELETE old
}
WITH node, row WHERE row[1] IS NOT NULL
MATCH (parent) WHERE elementId(parent) = row[1]
MERGE (node)-[edge:PARENT]->(parent)
SET edge += row[2]
