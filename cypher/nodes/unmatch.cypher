// Deletes the edges from entities to the ground truth, or else those to the user's nodes.
// $ids: element ids
// $truth: true for the edges to the ground truth
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
MATCH (node)-[edge:MATCHES]->(other)
WHERE CASE WHEN $truth THEN other.arborvec ELSE edge.arborvec END
DELETE edge
