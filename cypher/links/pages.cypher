// Pages, with the ids of those that they link to.
// $ids: element ids
UNWIND $ids AS id
MATCH (page) WHERE elementId(page) = id
RETURN page.id AS id, page.title AS title,
  [(page)-[:LINKS_TO]->(target:Page {graph: page.graph, arborvec: true}) | target.id] AS targets
