// The entities that have one of these texts as an alias, or as the key of one merged into them.
// $tree: the tree's name
// $names: a map with the texts as its keys
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
UNWIND coalesce(entity.aliases, []) + coalesce(entity.merged_keys, []) AS alias
WITH DISTINCT entity, alias WHERE $names[alias]
RETURN elementId(entity) AS id, entity.key AS key, entity.name AS name, entity.depth AS depth,
  entity.rank AS rank, alias, alias IN coalesce(entity.merged_keys, []) AS merged
