// The newcomers that wait for review, the surest first, each with its suggested parents.
// $tree: the tree's name
MATCH (newcomer:Newcomer {tree: $tree, arborvec: true}) WHERE newcomer.key IS NOT NULL
WITH newcomer, COLLECT {
  MATCH (newcomer)-[edge:SUGGESTED_PARENT]->(parent)
  RETURN {parent: parent.name, parent_key: parent.key, score: edge.score} ORDER BY edge.rank
} AS suggestions
RETURN newcomer.name AS name, newcomer.key AS key, newcomer.definition AS definition,
  newcomer.reason AS reason, newcomer.duplicate_of AS duplicate_of, suggestions,
  newcomer.decision AS decision
ORDER BY coalesce(suggestions[0].score, 0) DESC, key
