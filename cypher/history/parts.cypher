// Some parts of a tree's history, each with the number of its entry.
// $ids: their element ids
UNWIND $ids AS id
MATCH (part) WHERE elementId(part) = id
RETURN part.number AS number, part.data AS data
