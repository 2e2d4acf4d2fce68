// The latest entries of a tree's history. An undone entry's number is used again; its stamp is not.
// $tree: the tree's name
// $last: the highest number
// $count: how many to return
MATCH (change:Change {tree: $tree, arborvec: true}) WHERE $last - $count < change.number <= $last
RETURN change {
  .number, .action, .summary, .rows, .parts, .whole,
  stamp: toString(change.time), undoable: change.before IS NOT NULL
} AS entry
ORDER BY entry.number DESC
