// The nodes of the entries from one number to another, the entries' own last.
// $tree: the tree's name
// $first: the lowest number
// $last: the highest
RETURN
  COLLECT {
    MATCH (part:ChangePart {tree: $tree, arborvec: true}) WHERE $first <= part.number <= $last
    RETURN elementId(part)
  } AS parts,
  COLLECT {
    MATCH (change:Change {tree: $tree, arborvec: true}) WHERE $first <= change.number <= $last
    RETURN change {id: elementId(change), .number, .whole, .vectors}
  } AS entries
