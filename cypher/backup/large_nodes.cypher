// Nodes that have no edges, as [labels, properties].
// $ids: element ids
UNWIND $ids AS id
MATCH (node) WHERE elementId(node) = id
RETURN collect([labels(node), properties(node)]) AS nodes
