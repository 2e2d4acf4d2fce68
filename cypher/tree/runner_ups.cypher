// The further parents of some entities.
// $ids: element ids
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
MATCH (entity)-[edge:RUNNER_UP]->(parent {arborvec: true})
RETURN collect([entity.key, parent.key, edge.rank, edge.distance, edge.score]) AS edges
