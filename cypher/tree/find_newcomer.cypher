// The waiting newcomers with this key or name.
// $tree: the tree's name
// $name: the key or name
MATCH (newcomer:Newcomer {tree: $tree, arborvec: true}) WHERE newcomer.key IS NOT NULL
WITH newcomer WHERE $name IN [newcomer.key, newcomer.name]
RETURN newcomer.key AS key, newcomer.name AS name
