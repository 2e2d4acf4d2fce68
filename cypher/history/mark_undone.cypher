// Notes that an entry was taken back, and so is whole and can be applied again.
// $tree: the tree's name
// $number: the entry's number
MATCH (change:Change {tree: $tree, number: $number, arborvec: true}) SET change.undone = true
