// Replaces arborvec's labels, and leaves the user's.
// $rows: [element id, labels] each
UNWIND $rows AS row
MATCH (node) WHERE elementId(node) = row[0]
REMOVE node:Entity:Category:Newcomer:Removed
WITH node, row
SET node:$(row[1])
