// The entities with this name.
// $tree: the tree's name
// $name: the name
MATCH (entity:Entity {tree: $tree, name: $name, arborvec: true})
RETURN elementId(entity) AS id, entity.key AS key, entity.name AS name,
  entity.depth AS depth, entity.rank AS rank
