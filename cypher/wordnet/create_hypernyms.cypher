// Writes hypernym edges.
// $edges: [element id below, element id above, instance] each
UNWIND $edges AS edge
MATCH (below) WHERE elementId(below) = edge[0]
MATCH (above) WHERE elementId(above) = edge[1]
CREATE (below)-[:HYPERNYM {instance: edge[2]}]->(above)
