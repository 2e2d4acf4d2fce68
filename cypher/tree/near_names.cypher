// Names that may be what was meant: those that start or end as a text does, in any case.
// $tree: the tree's name
// $name: the text, in lower case
MATCH (entity:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK entity:Entity(tree, name)
WHERE entity.name IS NOT NULL
WITH entity.name AS name, toLower(entity.name) AS folded
WHERE left(folded, 2) = left($name, 2) OR right(folded, 2) = right($name, 2)
RETURN name ORDER BY folded <> $name, abs(size(name) - size($name)) LIMIT 5000
