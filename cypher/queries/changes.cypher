// A tree's most recent changes.
// $tree: the tree's name
// $limit = 20: the most rows to return
MATCH (record:Tree {arborvec: true, name: $tree})
MATCH (change:Change {tree: $tree, arborvec: true}) WHERE change.number <= record.last_change
RETURN change.number AS number, toString(change.time) AS time, change.action AS action,
  change.summary AS summary, change.added AS added, change.removed AS removed,
  change.moved AS moved, change.renamed AS renamed
ORDER BY number DESC LIMIT $limit
