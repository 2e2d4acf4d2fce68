// The entries of a tree's history from one number to another. An undone entry's number is used
// again, but its stamp is not.
// $tree: the tree's name
// $first: the lowest number
// $last: the highest
MATCH (change:Change {tree: $tree, arborvec: true}) WHERE $first <= change.number <= $last
RETURN change {.number, .rows, .parts, .whole, stamp: toString(change.time)} AS entry
ORDER BY entry.number
