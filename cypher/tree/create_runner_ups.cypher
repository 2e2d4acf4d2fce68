// Writes the further parents.
// $edges: [child's element id, parent's element id, rank, distance, score] each
UNWIND $edges AS edge
MATCH (child) WHERE elementId(child) = edge[0]
MATCH (parent) WHERE elementId(parent) = edge[1]
CREATE (child)-[:RUNNER_UP {rank: edge[2], distance: edge[3], score: edge[4]}]->(parent)
