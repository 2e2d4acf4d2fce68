// A tree's stored edges, without those to its root.
// $tree: the tree's name
// $relationship: PARENT or RUNNER_UP
MATCH (child:Entity {tree: $tree, arborvec: true}) USING INDEX SEEK child:Entity(tree, key)
WHERE child.key IS NOT NULL
MATCH (child)-[edge:PARENT|RUNNER_UP]->(parent) WHERE type(edge) = $relationship AND NOT parent:Root
RETURN collect([child.key, parent.key]) AS edges
