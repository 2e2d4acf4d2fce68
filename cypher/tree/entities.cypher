// Entities with their edge up. The last item is null for an entity with only the usual properties.
// $ids: element ids
UNWIND $ids AS id
MATCH (entity) WHERE elementId(entity) = id
MATCH (entity)-[edge:PARENT]->(parent:Entity {tree: entity.tree, arborvec: true})
RETURN collect([
  entity.rank, entity.key, entity.name, entity.power, parent.key,
  edge.distance, edge.score, edge.pinned, edge.known,
  CASE WHEN entity:Category OR size(keys(entity)) > 7 THEN [
    entity:Category, entity.definition, entity.aliases, entity.merged_keys, entity.details,
    entity.cluster, entity.cluster_key, entity.made_by
  ] END
]) AS entities
