// Entities with their edge up.
// $ids: element ids
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
MATCH (entity)-[edge:PARENT]->(parent:Entity {tree: entity.tree, arborvec: true})
RETURN collect([
  entity.rank, entity.key, entity.name, entity.power, parent.key,
  edge.distance, edge.score, edge.pinned, entity.cluster
]) AS entities
