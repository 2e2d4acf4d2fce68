// Deletes marked nodes with their relationships.
// $ids: element ids
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id AND node.arborvec
DETACH DELETE node
