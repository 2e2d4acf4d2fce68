// Joins entities to a link graph's pages: by id, or else by title.
// $ids: element ids
// $graph: the graph's name
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
WITH entity WHERE NOT entity:Root
OPTIONAL MATCH (by_id:Page {graph: $graph, id: entity.key, arborvec: true})
OPTIONAL MATCH (by_title:Page {graph: $graph, title: replace(entity.name, '_', ' '), arborvec: true})
  WHERE by_id IS NULL
WITH entity, coalesce(by_id, by_title) AS page
WHERE page IS NOT NULL AND NOT EXISTS { (entity)-[:MATCHES]->(page) }
CREATE (entity)-[:MATCHES]->(page)
