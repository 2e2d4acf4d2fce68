// The entity with this key, or else those with this name.
// $tree: the tree's name
// $name: the entity's key or name
OPTIONAL MATCH (keyed:Entity {tree: $tree, key: $name, arborvec: true})
OPTIONAL MATCH (named:Entity {tree: $tree, name: $name, arborvec: true}) WHERE keyed IS NULL
WITH coalesce(keyed, named) AS entity
WHERE entity IS NOT NULL
RETURN elementId(entity) AS id, entity.key AS key, entity.name AS name,
  entity.depth AS depth, entity.rank AS rank
