// Gives new nodes the edge to their parent.
// $rows: [element id, parent's element id, the edge's properties] each
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
MATCH (parent) WHERE elementId(parent) = row[1]
CREATE (node)-[edge:PARENT]->(parent)
SET edge = row[2]
