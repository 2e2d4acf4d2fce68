// Stores a part of what an entry changed.
// $tree: the tree's name
// $number: the entry's number
// $data: compressed MessagePack
CREATE (:ChangePart {arborvec: true, tree: $tree, number: $number, data: $data})
