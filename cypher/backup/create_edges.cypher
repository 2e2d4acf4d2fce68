// Writes edges from a backup.
// $edges: [element id, type, element id, properties] each
UNWIND $edges AS row
MATCH (low) WHERE elementId(low) = row[0]
MATCH (high) WHERE elementId(high) = row[2]
CREATE (low)-[edge:$(row[1])]->(high)
SET edge = row[3]
