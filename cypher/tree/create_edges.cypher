// Writes PARENT edges between entities that exist.
// $edges: [child's element id, parent's element id, distance, score, pinned, known] each
UNWIND $edges AS edge
MATCH (child) WHERE elementId(child) = edge[0]
MATCH (parent) WHERE elementId(parent) = edge[1]
CREATE (child)-[:PARENT {distance: edge[2], score: edge[3], pinned: edge[4], known: edge[5]}]->(parent)
