// Writes pages.
// $graph: the graph's name
// $pages: [id, title, rank] each
UNWIND $pages AS row
CREATE (page:Page {arborvec: true, graph: $graph, id: row[0], title: row[1], rank: row[2]})
RETURN collect(elementId(page)) AS ids
