// The entities that have a text as an alias, or as the key of one merged into them.
// $tree: the tree's name
// $name: the text
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, key)
WHERE entity.key IS NOT NULL
WITH entity WHERE $name IN entity.aliases OR $name IN entity.merged_keys
RETURN entity.key AS key, entity.name AS name, entity.depth AS depth
