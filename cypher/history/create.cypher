// Starts an entry of a tree's history.
// $tree: the tree's name
// $properties: its number, action, summary and counts, and the record's fields before and after
CREATE (change:Change {arborvec: true, tree: $tree, time: datetime()}) SET change += $properties
