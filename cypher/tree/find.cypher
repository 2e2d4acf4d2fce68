// The entities with this key or this name.
// $tree: the tree's name
// $name: the key or name
CALL () {
  MATCH (entity:Entity {tree: $tree, key: $name, arborvec: true}) RETURN entity
  UNION MATCH (entity:Entity {tree: $tree, name: $name, arborvec: true}) RETURN entity
}
RETURN entity.key AS key, entity.name AS name, entity.depth AS depth
