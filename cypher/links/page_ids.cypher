// A graph's pages, in the order of its file.
// $graph: the graph's name
MATCH (page:Page {graph: $graph, arborvec: true}) WHERE page.id IS NOT NULL
WITH page ORDER BY page.rank
RETURN collect(elementId(page)) AS ids
