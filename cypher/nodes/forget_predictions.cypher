// Deletes the predictions from and to nodes that have left their tree.
// $ids: element ids
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
REMOVE node.trained_in
WITH node
MATCH (node)-[edge:PREDICTED_HYPERNYM]-({arborvec: true})
WITH DISTINCT edge
DELETE edge
