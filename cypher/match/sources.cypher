// Joins entities to the user's nodes that they were read from.
// $pairs: [entity's element id, node's element id] each
UNWIND $pairs AS pair
MATCH (entity) WHERE elementId(entity) = pair[0]
MATCH (source) WHERE elementId(source) = pair[1]
CREATE (entity)-[:MATCHES {arborvec: true}]->(source)
