// Counts the relationships that a user has attached to a graph's pages.
// $graph: the graph's name
MATCH (page:Page {graph: $graph, arborvec: true}) WHERE page.id IS NOT NULL
MATCH (page)-[edge]-(other)
WHERE other.arborvec IS NULL OR NOT type(edge) IN ['LINKS_TO', 'MATCHES']
RETURN count(DISTINCT edge) AS relationships
