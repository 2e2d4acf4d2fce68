// Writes the further parents of an imported taxonomy.
// $edges: [child's element id, parent's element id] each
UNWIND $edges AS edge
MATCH (child) WHERE elementId(child) = edge[0]
MATCH (parent) WHERE elementId(parent) = edge[1]
CREATE (child)-[:ALSO_UNDER]->(parent)
