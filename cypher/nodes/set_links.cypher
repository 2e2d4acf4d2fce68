// Replaces the edges to other entities than the parent.
// $rows: [element id, [[type, other's element id, rank, distance, score], ...]] each
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
CALL (node) {
  MATCH (node)-[old:RUNNER_UP|ALSO_UNDER|REJECTED_PARENT|SUGGESTED_PARENT]->({arborvec: true})
  DELETE old
}
WITH node, row UNWIND row[1] AS link
MATCH (other) WHERE elementId(other) = link[1]
CREATE (node)-[:$(link[0]) {rank: link[2], distance: link[3], score: link[4]}]->(other)
